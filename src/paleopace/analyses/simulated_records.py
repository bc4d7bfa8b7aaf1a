"""Records simulated from a model, and unforced ones that are then tuned to an ice model."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from paleopace.core.arrays import Floats
from paleopace.core.errors import InputError
from paleopace.core.spans import Span, as_span
from paleopace.data.binned import BinnedRecord
from paleopace.data.records import Record
from paleopace.inference.candidate import Candidate
from paleopace.inference.problem import Problem
from paleopace.models.catalogue import Catalogue
from paleopace.models.grid import Grid
from paleopace.models.published.imbrie import Imbrie1980
from paleopace.parameters.owner import Draws

MOST_ATTEMPTS = 100  # prior draws in search of one whose volume is finite
TUNING_SHIFT = 7.0  # kyr, rms
TIE_SPACING = 2  # kyr. From one tie to the next, the shift changes by at most 1 kyr
SHIFTS = np.arange(-25, 26)  # kyr
STIFFNESSES = (0, *np.geomspace(1e-4, 0.1, 19))  # the costs of a squared shift that are tried


def template_record(window: tuple[float, float]) -> Record:
    """Stands for a record with a sample at each kyr of this window. Its values are never scored."""
    span = as_span(window, "window")
    age = np.arange(span.young, span.old + 1e-9)
    return Record(age, np.sin(age / 10), "simulated", "", "value", "fall", tuned="no")


def simulated_record(
    truth: Candidate, like: BinnedRecord, step: float, rng: np.random.Generator
) -> BinnedRecord:
    """A record from the priors of a model and its likelihood, sampled and dated as `like` is."""
    problem = Problem(truth, like, Grid.over(like.window, step))
    for _ in range(MOST_ATTEMPTS):
        with suppress(InputError):
            return _record_at(problem, rng.random((problem.dimensions, 1)), like, rng)
    raise InputError(f"{truth.name} has no finite ice volume, so it cannot be the true model.")


def tuned_unforced_record(
    unforced: Problem, unit: Floats, target: Floats, rng: np.random.Generator
) -> BinnedRecord:
    """A record from an unforced model at one point of its cube, tuned to a `tuning_target`.

    It has the samples' ages and the age errors of the problem's own record.
    """
    like = unforced.data
    ties = _ties(like.window)
    # Tuning moves values into and out of the gaps, so every bin is simulated.
    starts = np.arange(like.window.young, like.window.old - 1e-6, like.bin)
    age = (starts + np.minimum(starts + like.bin, like.window.old)) / 2
    complete = replace(
        like, sample_age=age, sample_value=age, sample_sigma=np.zeros_like(age), direction="fall"
    )
    untuned = _record_at(unforced, unit, complete, rng)
    shift = tuning_shifts(untuned.age, untuned.ice, ties, target)
    true_age = like.sample_age + np.interp(like.sample_age, ties, shift)
    bins = np.floor((true_age - like.window.young) / like.bin).astype(int).clip(0, len(untuned) - 1)
    return replace(like, sample_value=untuned.ice[bins], direction="fall", source="simulated")


def tuning_target(window: Span, solution: str) -> Floats:
    """The ice model's standardised volume at the window's ties."""
    model, grid = Catalogue(solution).model(Imbrie1980), Grid.over(window)
    values = model.with_priors(**Imbrie1980.published_values).from_unit({}, 1)
    volume = model.runner(grid, ["volume"])(Draws(values, 1), None).volume
    assert volume is not None
    target = np.interp(_ties(window), grid.age[::-1], volume[::-1, 0])
    return (target - target.mean()) / target.std()


def tuning_shifts(age: Floats, ice: Floats, ties: Floats, target: Floats) -> Floats:
    """For each tie, how much older the part of a record is that dynamic time warping moves there.

    The shifts minimise the squared misfit to the target, plus a stiffness times their own squares.
    The stiffness is that which brings their rms closest to TUNING_SHIFT.
    """
    source = ties[:, None] + SHIFTS
    misfit = (np.interp(source, age, ice) - target[:, None]) ** 2
    misfit[(source < ties[0]) | (source > ties[-1])] = np.inf
    paths = [SHIFTS[_cheapest_path(misfit + each * SHIFTS**2)] for each in STIFFNESSES]
    return min(paths, key=lambda path: abs(np.sqrt(np.mean(path**2)) - TUNING_SHIFT)).astype(float)


def _cheapest_path(cost: Floats) -> list[int]:
    """A column for each row, each at most one from the last, with the least total cost."""
    total = np.pad(cost, ((0, 0), (1, 1)), constant_values=np.inf)
    for row in range(1, len(total)):
        before = total[row - 1]
        total[row, 1:-1] += np.minimum(np.minimum(before[:-2], before[2:]), before[1:-1])
    path = [int(total[-1].argmin())]
    for before in total[-2::-1]:
        path.append(path[-1] - 1 + int(before[path[-1] - 1 : path[-1] + 2].argmin()))
    return [column - 1 for column in reversed(path)]


def _ties(window: Span) -> Floats:
    return np.arange(window.young, window.old + 1e-9, TIE_SPACING)


def _record_at(
    problem: Problem, unit: Floats, like: BinnedRecord, rng: np.random.Generator
) -> BinnedRecord:
    of_model, of_likelihood = problem.draws(unit)
    runs = problem.run(of_model, of_likelihood)
    record = problem.candidate.likelihood.simulate(like, problem.form, runs, of_likelihood, rng)
    assert record is not None
    return record
