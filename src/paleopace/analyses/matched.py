"""Unforced rivals whose cycle matches the events' own spacing.

The paper's unforced models have cycles near 41 and 100 kyr. On events that come like clockwork at
another interval they fail, and a forced model, which reaches more intervals, would seem to pace them.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from paleopace.analyses.study import Case
from paleopace.forcing.catalogue import named_forcing
from paleopace.models.grid import DEGLACIATION_KYR
from paleopace.models.model import Model
from paleopace.models.random_walk import RandomWalk
from paleopace.models.threshold import ThresholdModel

SPREAD = 0.2  # of the cycle either way, as in Periodic/100kyr


def matched_case(case: Case, step: float) -> Case:
    """Periodic, and the random walk if the case has one, around the events' median spacing."""
    return replace(case, models=tuple(_matched(case, step)))


def _matched(case: Case, step: float) -> Iterator[Model]:
    spacing = float(np.median(np.diff(case.events.age)))
    low, high = (max(spacing * (1 + x) - DEGLACIATION_KYR - step, 0) for x in (-SPREAD, SPREAD))
    models: list[Model] = [ThresholdModel.of(named_forcing("Periodic"), "100kyr")]
    if any(isinstance(model, RandomWalk) for model in case.models):
        models.append(RandomWalk.of("100kyr"))
    for model in models:
        name = f"{model.name.partition('/')[0]} with a cycle near {spacing:.0f} kyr"
        yield replace(model.with_priors(h0=(low, high), v0=(0, (low + high) / 2)), name=name)
