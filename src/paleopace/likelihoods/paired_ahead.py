"""The event that a list would gain next, by the paired likelihood's own equations."""

import numpy as np
from scipy.special import ndtr, ndtri

from paleopace.core.arrays import Floats
from paleopace.data.events import Events
from paleopace.likelihoods.density import Predictions, predicted_ages
from paleopace.likelihoods.paired_fit import NEARLY_ZERO, pair_chances, unlisted
from paleopace.likelihoods.paired_scorers import expected_terminations, offset_of, spurious_rate
from paleopace.models.runs import RunFormat, Runs
from paleopace.parameters.owner import Draws


def first_event_after(
    age: float, events: Events, form: RunFormat, runs: Runs, draws: Draws, rng: np.random.Generator
) -> Floats:
    """For each posterior run, a draw of the first event's age after one at or past the window's end.

    The runs go on past the window. Each trigger has its offset and width, and may be missed, and
    spurious events come at their fitted rate. A trigger that a listed event pairs with is spent.
    """
    centres = predicted_ages(events, form, runs) - offset_of(draws)[:, None]
    predictions = Predictions(events, centres, draws["width"])
    expected = expected_terminations(events, runs, predictions.observed.sum(axis=1))
    rate = np.maximum(spurious_rate(events, draws, expected), NEARLY_ZERO)
    missed, width = draws["missed"], draws["width"][:, None]
    unpaired = np.empty(centres.shape)
    for rows, part in predictions.parts():
        unpaired[rows] = 1 - pair_chances(part, missed[rows], rate[rows]).sum(axis=2)
    later = ndtr((age - centres) / width)  # each termination's chance of coming after the age
    to_come = (1 - missed[:, None]) * unpaired * later / unlisted(predictions, missed)
    comes = rng.random(centres.shape) < to_come
    when = centres + width * ndtri(later * rng.random(centres.shape))

    spurious = age - rng.standard_exponential(draws.count) / rate
    return np.maximum(np.where(comes, when, -np.inf).max(axis=1), spurious)
