"""Events simulated from one model, and the evidences of all the models on them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from zlib import crc32

import numpy as np

from paleopace.analyses.simulated_records import simulated_record
from paleopace.core.errors import InputError
from paleopace.core.spans import as_span, merged_within, without_gaps
from paleopace.core.spelling import option
from paleopace.data.events import Events
from paleopace.inference.candidate import Candidate
from paleopace.inference.ranking import DECISIVE
from paleopace.inference.screening import ROUGH_ERROR, Look, may_screen
from paleopace.inference.study import Study, problem_of
from paleopace.likelihoods.age_errors import dated_like
from paleopace.likelihoods.base import Data
from paleopace.likelihoods.density import predicted_ages
from paleopace.models.grid import Grid
from paleopace.models.runs import RunFormat
from paleopace.parameters.owner import Draws, ParameterOwner

MOST_ATTEMPTS = 1000  # prior draws in search of one that leaves an event in the window
WINDOW = ["young_ka", "old_ka"]


def template(window: Sequence[float], sigma: float, gaps: Sequence[Sequence[float]] = ()) -> Events:
    """Stands for a record with this window, age error and gaps."""
    span = as_span(window, "window")
    observed = without_gaps(span, merged_within([as_span(gap, "gap") for gap in gaps], span))
    ages = [np.mean(part) for part in observed or [span]]
    return Events(ages, sigma, window=span, gaps=gaps, dated="midpoint", name="simulated")


def simulated_events(
    truth: Candidate, like: Events, step: float, rng: np.random.Generator
) -> Events:
    """Events from the priors of a model and its likelihood, with the window and errors of `like`."""
    model, likelihood, form = truth.model, truth.likelihood, _format(truth, like, step)
    run = model.runner(form.grid, ["triggers"])
    for _ in range(MOST_ATTEMPTS):
        of_model = _prior_draw(model, rng)
        if model.random:
            of_model.seed = rng.random(1)
        events = likelihood.simulate(
            like, form, run(of_model, None), _prior_draw(likelihood, rng), rng
        )
        if events is not None:
            return events
    raise _never_triggers(truth)


def papers_events(truth: Candidate, like: Events, step: float) -> Events:
    """As in the paper's Figure 8: the terminations of one run at its values, with no noise."""
    values = truth.model.published_values
    if values is None or truth.model.random:
        raise InputError(
            f"The paper gives no values for {truth.name}. Give events, or a {option('window')} and a"
            f" {option('sigma')}."
        )
    model, form = truth.model.with_priors(**values), _format(truth, like, step)
    medians = Draws(model.from_unit(dict.fromkeys(model.free, np.array([0.5])), 1), 1)
    runs = model.runner(form.grid, ["triggers"])(medians, None)
    events = dated_like(like, predicted_ages(like, form, runs)[0], None)
    if events is None:
        raise _never_triggers(truth)
    return events


def score_one_set(study: Study, n: int | None, task: tuple[int, int, int]) -> list[dict[str, Any]]:
    """The task is the place of the case, that of the true model, and the set's number.

    There are `n` sets from each model, or just the paper's if that is None.
    """
    case, number, step = study.cases[task[0]], task[2], study.settings.step
    truth = case.candidates[task[1]]
    rng = np.random.default_rng([study.settings.seed, crc32(truth.name.encode()), number])
    events: Data
    if study.of_records:
        events = simulated_record(truth, case.events, step, rng)
    elif n is None:
        events = papers_events(truth, case.events, step)
    else:
        events = simulated_events(truth, case.events, step, rng)
    settings = replace(study.settings, seed=int(rng.integers(2**32)))
    screen = n is not None and may_screen(settings, n * len(case.candidates) ** 2)
    error = ROUGH_ERROR if screen else None
    looks = [Look(problem_of(each, events, settings), settings, error) for each in case.candidates]
    _settle(looks)
    which: dict[str, Any] = dict(zip(WINDOW, events.window, strict=True))
    which |= {"true_model": truth.name, "set": number, "observed": len(events)}
    return [
        which | {"model": each.name} | look.row
        for each, look in zip(case.candidates, looks, strict=True)
    ]


def _settle(looks: list[Look]) -> None:
    """Refine values for as long as the winner or a factor of 10 is in doubt."""
    while True:
        best, *others = sorted(looks, key=lambda look: -look.result.log10_bf)
        lines = (best.result.log10_bf, best.result.log10_bf - DECISIVE)
        near = [look for look in others if look.is_near(lines, best.result.error)]
        doubtful = [look for look in (best, *near) if near and look.can_improve]
        if not doubtful:
            return
        max(doubtful, key=lambda look: look.result.error).improve()


def _format(truth: Candidate, like: Events, step: float) -> RunFormat:
    return truth.model.run_format(Grid.over(like.window, step), "triggers")


def _prior_draw(owner: ParameterOwner, rng: np.random.Generator) -> Draws:
    return Draws(owner.from_unit({name: rng.random(1) for name in owner.free}, 1), 1)


def _never_triggers(truth: Candidate) -> InputError:
    return InputError(
        f"{truth.name} never triggers a termination in the window, so it cannot be the true model."
    )
