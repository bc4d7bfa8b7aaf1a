"""Rough evidences, for jobs that ask of most values only on which side of a line they fall."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from paleopace.core.parallel import run_tasks
from paleopace.inference.candidate import Candidate
from paleopace.inference.estimate import Estimate
from paleopace.inference.evidence import estimate, sampler_for
from paleopace.inference.problem import Problem
from paleopace.inference.samplers.trees import TreeSearch, adaptive_importance
from paleopace.inference.settings import LOOSEST_PRECISION, Settings
from paleopace.inference.study import Case, evidence_row, problem_of

FEW_EVIDENCES = 40  # so few are all computed in full
ROUGH_ERROR = 0.1
SAFE_ERRORS = 4


def may_screen(settings: Settings, evidences: int) -> bool:
    """Not if the user has asked for plain draws, or for more than the usual precision."""
    return _is_usual(settings) and evidences > FEW_EVIDENCES


def rough_evidences(
    cases: Iterable[Case], settings: Settings, threads: int | None, spare_draws: int = 0
) -> pd.DataFrame:
    """As `study.evidences`, but rough if the settings allow. Each may improve for some draws."""

    def row(cell: tuple[Case, Candidate]) -> dict[str, Any]:
        problem = problem_of(cell[1], cell[0].events, settings)
        look = Look(problem, settings, ROUGH_ERROR if _is_usual(settings) else None)
        while look.can_improve and look.result.draws < spare_draws:
            look.improve()
        return evidence_row(*cell, look.result)

    cells = [(case, each) for case in cases for each in case.candidates]
    return pd.DataFrame(run_tasks(row, cells, threads))


def _is_usual(settings: Settings) -> bool:
    return not settings.samples and settings.target_error >= Settings().target_error


class Look:
    """An evidence to within about `error`, which can be made closer on demand.

    Without an `error`, or if the problem needs the other sampler, it is computed in full at once.
    """

    result: Estimate

    def __init__(
        self, problem: Problem, settings: Settings, error: float | None = ROUGH_ERROR
    ) -> None:
        self._problem, self._settings = problem, settings
        self.rough = bool(error) and sampler_for(problem, settings) is adaptive_importance
        if error and self.rough:
            self._search = TreeSearch(problem, settings, 0)
            self._refine(error)
        else:
            self.result = estimate(problem, settings)

    def is_near(self, lines: Iterable[float], line_error: float = 0) -> bool:
        """Whether the value could be on either side of any of the lines."""
        reach = SAFE_ERRORS * math.hypot(self.result.error, line_error)
        return any(abs(self.result.log10_bf - line) < reach for line in lines)

    @property
    def can_improve(self) -> bool:
        return self.rough and self.result.converged and self._reached > self._settings.target_error

    def improve(self) -> None:
        self._refine(max(self._reached / 1.5, self._settings.target_error))

    @property
    def row(self) -> dict[str, Any]:
        """A rough value has done its job once it is clear of every line, and counts as converged."""
        return {
            "log10_bf": self.result.log10_bf,
            "error": self.result.error,
            "converged": self.result.converged,
            "rough": self.rough,
        }

    def _refine(self, error: float) -> None:
        problem, settings = self._problem, self._settings
        if problem.smooth:  # its first pilots are far too low, with no sign of that
            error = min(error, LOOSEST_PRECISION)
            self.result = estimate(problem, replace(settings, precision=error))
        else:
            self.result = estimate(
                problem, settings, sampler=lambda *_: self._search.pilots_until(error)
            )
        self._reached = min(self.result.error, error)  # no draws lower an error that they all share
