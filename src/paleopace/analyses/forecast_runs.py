"""Running one model's posterior on past the data: its possible futures."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paleopace.analyses.fit import complete_draws, equal_points, resample, with_runs_drawn
from paleopace.analyses.forecast_input import HORIZON_KYR
from paleopace.core.arrays import Floats
from paleopace.core.errors import InputError
from paleopace.data.binned import BinnedRecord
from paleopace.detection.next_dates import next_dates, next_inceptions
from paleopace.inference.candidate import Candidate
from paleopace.inference.estimate import WeightedDraws
from paleopace.inference.problem import Problem
from paleopace.likelihoods.base import Data
from paleopace.likelihoods.paired_ahead import first_event_after
from paleopace.likelihoods.paired_scorers import offset_of
from paleopace.likelihoods.record_ahead import fitted_and_later, later_bins
from paleopace.likelihoods.record_chains import nearest_steps
from paleopace.models.grid import DELAY, Grid
from paleopace.models.runs import Output, RunFormat, Runs
from paleopace.parameters.owner import Draws

LEAD_IN_KYR = 100  # of the real record before a future, to show whether a fall is under way
SHOWN_PAST_KYR = 1000
TILE_ENTRIES = 2**22  # of runs that are held at a time
# Between whole kyr, a forcing's spline differs in its last digits on a longer run.
PAST_TOLERANCE, MOST_CHANGED = 1e-3, 0.01


class Futures(NamedTuple):
    """Draws of equal weight, along the last axis. A model without a volume has only the first.

    Attributes
    ----------
    termination, inception
        In kyr after the forecast's start, and infinite if there is none within the horizon.
    ice
        A row for each of `ice_ages`, in standard deviations of the fitted past. For a record it
        is the model alone at the fitted bins, and has the noise too at the later ones.
    """

    termination: Floats
    inception: Floats | None = None
    ice: Floats | None = None


def oldest_shown(data: Data) -> float:
    return min(data.window.old, data.window.young + SHOWN_PAST_KYR)


def ice_ages(data: Data, from_age: float) -> Floats:
    """A record's bins and those that would follow, or else whole kyr; oldest first."""
    until = from_age - HORIZON_KYR
    if data.is_record:
        return np.append(data.age[::-1], later_bins(data, until))
    return np.arange(math.floor(oldest_shown(data)), until - 1e-9, -1.0)


def problem_to_fit(candidate: Candidate, data: Data, step: float, from_age: float) -> Problem:
    """A random model's seed may give another past on a longer grid, so it is fitted on that one."""
    grid = Grid.over(data.window, step)
    longer = grid.running_on_to(from_age - HORIZON_KYR)
    return Problem(candidate, data, longer if candidate.model.random else grid)


def futures_of(
    problem: Problem,
    posterior: WeightedDraws,
    from_age: float,
    count: int,
    rng: np.random.Generator,
) -> Futures:
    """So many draws from the posterior, each run on and read as its likelihood reads a run."""
    of_model, of_likelihood = complete_draws(problem, equal_points(posterior, count, rng), rng)
    if problem.form.output == "intervals":  # the likelihood has summed over the runs, so draw them
        log_ratio = problem.score(of_model, of_likelihood, rng).log_ratio
        problem, of_model, of_likelihood, _ = with_runs_drawn(
            problem, of_model, of_likelihood, log_ratio, rng
        )

    longer = RunOn(problem, from_age - HORIZON_KYR)
    read = _record_futures if problem.data.is_record else _event_futures
    size, parts = max(TILE_ENTRIES // len(longer.form.grid.age), 1), []
    for first in range(0, count, size):
        tile = slice(first, first + size)
        runs = longer(of_model.take(tile), of_likelihood.take(tile))
        parts.append(read(problem.data, longer.form, runs, of_likelihood.take(tile), from_age, rng))
    termination, inception, ice = zip(*parts, strict=True)
    if ice[0] is None:
        return Futures(_censored(np.hstack(termination)))
    return Futures(
        _censored(np.hstack(termination)), _censored(np.hstack(inception)), np.hstack(ice)
    )


def averaged(
    futures: Sequence[Futures], weights: Sequence[float], count: int, rng: np.random.Generator
) -> Futures:
    """A mixture of the models' futures. Each part is of the models that have it."""

    def mixed(parts: Sequence[Floats | None]) -> Floats | None:
        known = [(x, weight) for x, weight in zip(parts, weights, strict=True) if x is not None]
        if not sum(weight for _, weight in known):
            return None
        shares = np.hstack([np.full(x.shape[-1], weight / x.shape[-1]) for x, weight in known])
        copies = np.bincount(resample(shares, count, rng), minlength=len(shares))
        by_model = np.split(copies, np.cumsum([x.shape[-1] for x, _ in known])[:-1])
        return np.hstack([x.repeat(n, axis=-1) for (x, _), n in zip(known, by_model, strict=True)])

    termination, inception, ice = map(mixed, zip(*futures, strict=True))
    assert termination is not None
    return Futures(termination, inception, ice)


def dates_after(
    record: BinnedRecord, age: Floats, ice: Floats, from_age: float
) -> tuple[Floats, Floats]:
    """The next termination and inception if the record goes on as each column of `ice` does."""
    recent = record.age <= record.age[0] + LEAD_IN_KYR
    lead_in = np.tile(record.ice[recent][::-1, None], ice.shape[1])
    return next_dates(np.append(record.age[recent][::-1], age), np.vstack([lead_in, ice]), from_age)


class RunOn:
    """From draws of a problem to their runs, continued to a younger age."""

    def __init__(self, problem: Problem, until: float) -> None:
        model, grid = problem.candidate.model, problem.form.grid.running_on_to(until)
        outputs: set[Output] = {problem.form.output, "volume"}
        self._problem, self._runner = problem, model.runner(grid, outputs & set(model.outputs))
        self.form = model.run_format(grid, problem.form.output)

    def __call__(self, of_model: Draws, of_likelihood: Draws) -> Runs:
        problem, model, guide = self._problem, self._problem.candidate.model, None
        if self.form.guided:
            guide = problem.candidate.likelihood.guide(problem.data, self.form, of_likelihood)
        runs = self._runner(of_model, guide)
        if runs.volume is not None and not np.isfinite(runs.volume).all():
            raise InputError(f"{model.name} cannot forecast: its ice volume does not stay finite.")
        if self._share_changed(problem.run(of_model, of_likelihood), runs) > MOST_CHANGED:
            raise InputError(
                f"{model.name} cannot forecast: its past changes when it runs for longer. Let it"
                " take no number from the length or the young end of its grid."
            )
        return runs

    def _share_changed(self, fitted: Runs, runs: Runs) -> float:
        grid = self._problem.form.grid
        scored = np.flatnonzero(grid.is_scored)
        if self.form.output == "triggers":
            before, after = grid.unpack(fitted.masks), self.form.grid.unpack(runs.masks)
            return (before[:, scored] != after[:, scored]).any(axis=1).mean()
        if fitted.volume is None or runs.volume is None:
            return 0.0
        change = np.abs(runs.volume[scored] - fitted.volume[scored]).max(axis=0)
        return (change > PAST_TOLERANCE * fitted.volume[scored].std(axis=0)).mean()


def _record_futures(
    record: BinnedRecord,
    form: RunFormat,
    runs: Runs,
    draws: Draws,
    from_age: float,
    rng: np.random.Generator,
) -> Futures:
    age = later_bins(record, from_age - HORIZON_KYR)
    fitted, later = fitted_and_later(record, form, runs, draws, age, rng)
    ice = np.vstack([fitted, later])
    return Futures(*dates_after(record, age, later, from_age), ice)


def _event_futures(
    events: Data,
    form: RunFormat,
    runs: Runs,
    draws: Draws,
    from_age: float,
    rng: np.random.Generator,
) -> Futures:
    under_way_to = from_age - DELAY[events.dated]
    termination = from_age - first_event_after(under_way_to, events, form, runs, draws, rng)
    if runs.volume is None:
        return Futures(termination)
    grid, age = form.grid, ice_ages(events, from_age)
    past = runs.volume[grid.is_scored]
    rows = nearest_steps(age[:, None] + offset_of(draws), grid.age, grid.step)
    deviation = past.std(axis=0)
    ice = np.take_along_axis(runs.volume, rows, axis=0) - past.mean(axis=0)
    ice /= np.where(deviation > 0, deviation, 1)
    return Futures(termination, next_inceptions(age, ice, from_age), ice)


def _censored(kyr: Floats) -> Floats:
    return np.where(kyr <= HORIZON_KYR, kyr, np.inf)
