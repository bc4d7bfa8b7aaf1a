"""An evidence for slightly different data, from the posterior's runs on the first data.

    Z' = Z * posterior mean of (L' / L)

With one event left out, L' / L varies little, and no new search is needed (Gelfand, Dey & Chang
1992, Bayesian Statistics 4, 147).
"""

import math
from dataclasses import replace

import numpy as np

from paleopace.inference.estimate import Estimate
from paleopace.inference.evidence import estimate
from paleopace.inference.problem import Problem
from paleopace.inference.settings import Settings
from paleopace.likelihoods.base import Scorer

KEPT_DRAWS, COSTLY_KEPT_DRAWS, COSTLY = 4096, 1024, 100
OWN_SHARE = 0.7  # of the target error, that the first evidence may take


class Reweighter:
    """Holds a problem's usual `result`, and the runs of its posterior if they can serve other data."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem, self._settings, self.form = problem, settings, problem.form
        self._keep = COSTLY_KEPT_DRAWS if problem.scorer.effort > COSTLY else KEPT_DRAWS
        self._rng = np.random.default_rng(0)
        self.result = estimate(problem, settings, self._keep)
        # Runs that were steered toward every event stand badly for those that need not meet one.
        self.usable = problem.scorer.exact and not problem.form.guided and not settings.samples
        self._start_from(self.result)

    def sharpen(self) -> None:
        """Leave room within the target error for that of the reweighting."""
        room = OWN_SHARE * self._settings.target_error
        if self.usable and self.result.error > room:
            finer = self._settings.no_looser_than(room)
            self._start_from(estimate(self._problem, finer, self._keep))

    def estimate(self, scorer: Scorer) -> Estimate | None:
        """Under a scorer of other data. None if none of the runs suits those data."""
        log_ratio, predicted = scorer(self._runs, self._draws, self._rng)
        change = log_ratio - self._log_ratio
        if not np.isfinite(change.max()):
            return None
        weight = self._weight * np.exp(change - change.max())
        share = weight / weight.sum()
        spread = float(np.linalg.norm(share - self._weight)) / math.log(10)
        return replace(
            self._source,
            log10_bf=self._source.log10_bf + (change.max() + math.log(weight.sum())) / math.log(10),
            error=math.hypot(self._source.error, spread),
            predicted=float(share @ predicted),
            posterior=None,
        )

    def _start_from(self, source: Estimate) -> None:
        if not (self.usable and source.converged and source.posterior):
            self.usable = False
            return
        self._source, (unit, self._weight) = source, source.posterior
        of_model, self._draws = self._problem.draws(unit)
        self._runs = self._problem.run(of_model, self._draws)
        self._log_ratio = self._problem.scorer(self._runs, self._draws, self._rng).log_ratio
