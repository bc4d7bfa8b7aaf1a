"""The evidences of models whose forcing is replaced by a surrogate."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paleopace.core.parallel import run_tasks
from paleopace.core.spans import Span
from paleopace.forcing import surrogates
from paleopace.forcing.series import Series
from paleopace.inference.ranking import DECISIVE
from paleopace.inference.screening import ROUGH_ERROR, Look, may_screen
from paleopace.inference.settings import Settings
from paleopace.inference.study import Case, problem_of
from paleopace.models.base import Model

SHIFTED, RANDOMISED = "shifted", "phase-randomised"
FIRST_ERROR = 0.3  # of a surrogate's value, before it is known to matter
GLANCED_AT, UPPER_TAIL = 30, 0.85  # safely below the 95% point, which is reported


class _Lines(NamedTuple):
    """For each model: its real value, and where the upper tail of its null starts."""

    real: list[float]
    tails: list[float]

    def doubt(self, look: Look, place: int) -> bool:
        """Whether a closer value could change what a calibration reports."""
        value, error, tail = look.result.log10_bf, look.result.error, self.tails[place]
        real = (self.real[place], max(self.real))
        if look.is_near(line for line in real if line > tail):
            return True
        # Where many surrogates lie on both sides of a line, their errors mostly cancel.
        counts = value + 2 * error > tail or any(abs(value - x) < error for x in (*real, DECISIVE))
        return counts and error > ROUGH_ERROR


def replaced_series(model: Model, component: str | None) -> list[Series]:
    """Those of a forced model's series that a surrogate takes the place of."""
    return [
        series for series in model.series if model.forced and component in (None, series.element)
    ]


def null_name(model: Model, component: str | None, window: Span) -> str:
    kinds = (
        SHIFTED if surrogates.can_shift(series, window) else RANDOMISED
        for series in replaced_series(model, component)
    )
    return " and ".join(dict.fromkeys(kinds))


def score_surrogates(
    case: Case,
    settings: Settings,
    component: str | None,
    n: int,
    real: pd.DataFrame,
    threads: int | None,
    executor: Executor | None,
) -> pd.DataFrame:
    """One row for each surrogate and candidate.

    In a large job, a value is refined only until it is clear of the `real` one of its model and the
    best. A glance at the first surrogates shows where each model's upper tail starts. Below it, less
    is needed.
    """

    def rows(count: int, error: float | None, lines: _Lines | None = None) -> pd.DataFrame:
        cells = list(product(range(count), range(len(case.candidates))))
        work = partial(_score, case, settings, component, error, lines)
        least_batch = 1 if case.events.is_record else 64
        return pd.DataFrame(run_tasks(work, cells, threads, executor, least_batch))

    if case.events.is_record or not may_screen(settings, n * len(case.candidates)):
        return rows(n, None)
    glance = rows(min(n, GLANCED_AT), FIRST_ERROR).groupby("model")["log10_bf"]
    tails = glance.quantile(UPPER_TAIL)[real["model"]]
    return rows(n, FIRST_ERROR, _Lines(list(real["log10_bf"]), list(tails)))


def _score(
    case: Case,
    settings: Settings,
    component: str | None,
    error: float | None,
    lines: _Lines | None,
    cell: tuple[int, int],
) -> dict[str, Any]:
    number, candidate, window = cell[0], case.candidates[cell[1]], case.events.window
    rng = np.random.default_rng([settings.seed, number])
    shift = int(
        rng.integers(int(surrogates.SHIFTS.young), int(surrogates.SHIFTS.old), endpoint=True)
    )
    phases, seed = rng.integers(2**32, size=2).tolist()

    def surrogate(series: Series) -> Series:
        if component not in (None, series.element):
            return series
        if surrogates.can_shift(series, window):
            return surrogates.shifted(series, shift)
        return surrogates.phase_randomised(series, window, phases)

    wrong = replace(candidate, model=candidate.model.with_series_mapped(surrogate))
    problem, settings = problem_of(wrong, case.events, settings), replace(settings, seed=seed)
    row = {"surrogate": number, "shift_kyr": shift, "model": candidate.name}
    look = Look(problem, settings, error)
    while lines and look.can_improve and lines.doubt(look, cell[1]):
        look.improve()
    return row | look.row
