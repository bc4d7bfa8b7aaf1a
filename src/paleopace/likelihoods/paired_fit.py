"""Which events a posterior pairs, and which predicted terminations it skips."""

import numpy as np
import pandas as pd

from paleopace.core.arrays import Floats
from paleopace.likelihoods.density import Predictions, sum_of_gaussians

TINY, NEARLY_ZERO = 1e-300, 1e-30  # for a logarithm, and for a divisor
SMOOTHING_KYR = 5.0  # skipped terminations this close, in different draws, count as the same one
LEAST_PROBABILITY = 0.1


def pairing_tables(
    predictions: Predictions, missed: Floats, rate: Floats
) -> tuple[Floats, pd.DataFrame]:
    """Each event's probability of being paired, and the table of skipped terminations."""
    paired, skipped = np.zeros(len(predictions.events)), np.empty(predictions.centres.shape)
    for rows, part in predictions.parts():
        chance = pair_chances(part, missed[rows], rate[rows])
        lost = missed[rows, None] * part.observed
        paired += chance.sum(axis=(0, 1))[::-1]
        # An unpaired trigger was missed, unless its termination fell outside the observed window.
        skipped[rows] = (1 - chance.sum(axis=2)).clip(0) * lost / unlisted(part, missed[rows])
    return (paired / len(missed)).clip(0, 1), _skipped_table(predictions, skipped / len(missed))


def unlisted(predictions: Predictions, missed: Floats) -> Floats:
    """For each draw and trigger: its chance of having no event, before the list is seen."""
    return np.maximum(1 - (1 - missed[:, None]) * predictions.observed, NEARLY_ZERO)


def pair_chances(predictions: Predictions, missed: Floats, rate: Floats) -> Floats:
    """For each draw, trigger and event, oldest first: the probability that they are a pair."""
    recorded, spurious = 1 - missed[:, None], np.maximum(rate[:, None], NEARLY_ZERO)
    gain = recorded / unlisted(predictions, missed) / spurious
    weight = predictions.overlaps()[:, :, ::-1] * gain[:, :, None]
    return pair_probabilities(np.log(np.maximum(weight, TINY)))


def pair_probabilities(log_weight: Floats) -> Floats:
    """For each draw, trigger and event: the probability of that pair, over order-keeping pairings.

    A pairing's weight is the product of its pairs' weights. This is the forward-backward algorithm.
    """
    before = _forward(log_weight)
    after = _forward(log_weight[:, ::-1, ::-1])[:, ::-1, ::-1]
    return np.exp(before[:, :-1, :-1] + log_weight + after[:, 1:, 1:] - before[:, -1:, -1:])


def _forward(log_weight: Floats) -> Floats:
    """[d, k, j] is the log total weight of the pairings of the first k triggers and j events."""
    draws, triggers, events = log_weight.shape
    total = np.zeros((draws, triggers + 1, events + 1))
    for k in range(triggers):
        with_this = np.logaddexp.accumulate(total[:, k, :-1] + log_weight[:, k], axis=1)
        total[:, k + 1, 1:] = np.logaddexp(total[:, k, 1:], with_this)
    return total


def _skipped_table(predictions: Predictions, chance: Floats) -> pd.DataFrame:
    """The draws' skipped terminations, grouped by the peaks of their smoothed rate."""
    some = chance > 1e-12
    age, chance = predictions.centres[some], chance[some]
    line = np.arange(predictions.events.window.young - 1, predictions.events.window.old + 2)
    rate = sum_of_gaussians(age, chance, SMOOTHING_KYR, line)
    troughs = line[1:-1][(rate[1:-1] < rate[:-2]) & (rate[1:-1] <= rate[2:])]
    group = np.searchsorted(troughs, age)
    total, moment = np.bincount(group, chance), np.bincount(group, chance * age)
    kept = total >= LEAST_PROBABILITY
    return pd.DataFrame(
        {"age_ka": moment[kept] / total[kept], "probability": total[kept].clip(0, 1)}
    )
