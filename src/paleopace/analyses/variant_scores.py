"""The evidences of a sensitivity analysis."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

import pandas as pd

from paleopace.analyses.variants import LEFT_OUT, UNCHANGED
from paleopace.core.parallel import run_tasks
from paleopace.inference.candidate import Candidate
from paleopace.inference.estimate import Estimate
from paleopace.inference.pacing import responds
from paleopace.inference.ranking import never_triggers
from paleopace.inference.reweighting import Reweighter
from paleopace.inference.screening import ROUGH_ERROR, SAFE_ERRORS, Look, may_screen
from paleopace.inference.settings import LOOSEST_PRECISION, Settings
from paleopace.inference.study import Case, evidence_row, problem_of, settings_for
from paleopace.likelihoods.base import Likelihood, Scorer
from paleopace.models.runs import RunFormat

FEW_MODELS = 12  # so few are all computed in full
FAR_BEHIND = 1.5  # in log10, where a model can neither join the leaders nor move the verdict
Cell = tuple[str, Candidate]  # with its variant's name


def score_variants(
    varied: Mapping[str, Case], settings: Settings, threads: int | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The candidates' rows under each variant, and apart from them the rivals'.

    Among many models, those that stay far behind get rough values under the variants.
    """
    usual, job = varied[UNCHANGED], _Job(varied, settings)
    cells = [(name, each) for name, case in varied.items() for each in case.with_rival().candidates]
    unchanged = [cell for cell in cells if cell[0] == UNCHANGED]
    rows = dict(zip(unchanged, run_tasks(job.unchanged_row, unchanged, threads), strict=True))
    behind = set()
    if len(usual.candidates) > FEW_MODELS and may_screen(settings, len(cells)):
        behind = {each.name for _, each in _far_behind(rows)}
    contenders = [source for each, source in job.sources.items() if each.name not in behind]
    run_tasks(Reweighter.sharpen, contenders, threads)

    others = cells[len(unchanged) :]
    found = run_tasks(lambda cell: job.row(cell, cell[1].name in behind), others, threads)
    rows |= zip(others, found, strict=True)
    still_behind = _far_behind(rows)
    closer = [cell for cell in others if rows[cell]["rough"] and cell not in still_behind]
    rows |= zip(closer, run_tasks(partial(job.row, rough=False), closer, threads), strict=True)

    table = pd.DataFrame(rows.values())
    is_rival = pd.Series([each is varied[name].rival for name, each in cells])
    return table[~is_rival].reset_index(drop=True), table[is_rival].reset_index(drop=True)


def _far_behind(rows: Mapping[Cell, dict[str, Any]]) -> set[Cell]:
    """The verdict takes the mean of the forced models, of each kind, and the best unforced one."""
    table = pd.DataFrame(rows.values()).assign(responds=[responds(x.model) for _, x in rows])
    value, reach = table["log10_bf"].mask(never_triggers(table)), SAFE_ERRORS * table["error"]
    least, parts = value - reach, [table["variant"], table["forced"], table["responds"]]
    in_verdict = least.groupby(parts).transform("max") - FAR_BEHIND * table["forced"]
    in_leaders = least.groupby(table["variant"]).transform("max") - FAR_BEHIND
    far = value + reach < in_verdict.clip(upper=in_leaders)
    return {cell for cell, is_far in zip(rows, far, strict=True) if is_far}


class _Job:
    """With an event left out, the posterior's runs on all the events are reweighted if they can be."""

    def __init__(self, varied: Mapping[str, Case], settings: Settings) -> None:
        self._varied, self._settings = varied, settings
        self.sources: dict[Candidate, Reweighter] = {}

        @lru_cache(maxsize=16)  # most models can share one
        def scorer(name: str, likelihood: Likelihood, form: RunFormat) -> Scorer:
            return likelihood.scorer(varied[name].events, form)

        self._scorer = scorer

    def unchanged_row(self, cell: Cell) -> dict[str, Any]:
        if not any(name.startswith(LEFT_OUT) for name in self._varied):
            return self.row(cell, rough=False)
        case, each = self._varied[UNCHANGED], cell[1]
        own = settings_for(case, each, self._settings)
        self.sources[each] = Reweighter(problem_of(each, case.events, own), own)
        return self._row_of(cell, self.sources[each].result, rough=False)

    def row(self, cell: Cell, rough: bool) -> dict[str, Any]:
        name, each = cell
        case = self._varied[name]
        own = settings_for(case, each, self._settings)
        if name.startswith(LEFT_OUT) and (source := self.sources[each]).usable:
            result = source.estimate(self._scorer(name, each.likelihood, source.form))
            if result and result.error <= (LOOSEST_PRECISION if rough else own.target_error):
                return self._row_of(cell, result, result.error > own.target_error)
        look = Look(problem_of(each, case.events, own), own, ROUGH_ERROR if rough else None)
        return self._row_of(cell, look.result, look.rough)

    def _row_of(self, cell: Cell, result: Estimate, rough: bool) -> dict[str, Any]:
        name, each = cell
        return {"variant": name} | evidence_row(self._varied[name], each, result) | {"rough": rough}
