"""How often an unforced record, once tuned, seems as well paced as a real tuned one."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from paleopace.analyses.fit import equal_points
from paleopace.analyses.planning import check_repeats
from paleopace.analyses.result import Result, has_rows_of
from paleopace.analyses.simulated_records import TUNING_SHIFT, tuned_unforced_record, tuning_target
from paleopace.core.arrays import Floats
from paleopace.core.display import Section
from paleopace.core.errors import InputError
from paleopace.core.parallel import run_tasks
from paleopace.forcing.orbit import DEFAULT_SOLUTION
from paleopace.inference import pacing
from paleopace.inference.candidate import Candidate
from paleopace.inference.evidence import estimate
from paleopace.inference.ranking import DECISIVE
from paleopace.inference.settings import Settings
from paleopace.inference.study import Case, Study, evidence_row, evidences, problem_of
from paleopace.sentences.null_tests import p_statement
from paleopace.sentences.phrases import scoring
from paleopace.sentences.tuned_null import tuned_null_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PACED_P = 0.025  # about the rate of false alarms that the verdict on untuned ages allows
RECORD_SURROGATES = 39  # the fewest that can reach it
NULL = "tuned unforced records"
_UNFORCED_DRAWS = 400


@dataclass(frozen=True, eq=False, repr=False)
class TunedCalibration(Result):
    """The forced models' lead on a tuned record, and on unforced records that were tuned too.

    `calibrate` makes one for a tuned record. Each null record is drawn from the posterior of
    `FreeCycle` on the real one, tuned to `Imbrie1980` by dynamic time warping, and sampled and
    scored as the real one is. This is the only test that may call a tuned record paced.

    Attributes
    ----------
    real
        The rows of `compare`, with that of `FreeCycle`.
    null
        The same rows for each `surrogate` record.
    n
        The number of those.

    Examples
    --------
    >>> calibrate("LR04", record=True, window=(0, 800)).pacing  # doctest: +SKIP
    """

    analysis = "calibrate tuned"
    real: pd.DataFrame
    null: pd.DataFrame
    n: int

    @classmethod
    def of(
        cls,
        study: Study,
        threads: int | None = None,
        n: int = RECORD_SURROGATES,
        executor: Executor | None = None,
    ) -> Self:
        """Run a planned study."""
        case, settings = study.only_case("A calibration").with_rival(), study.settings
        n = check_repeats(n)
        if not any(model.forced for model in case.models):
            raise InputError("None of the selected models has a forcing to calibrate.")
        real = evidences([case], settings, threads)
        [unforced] = (each for each in case.candidates if each.name == each.likelihood.rival)
        points = _posterior_points(unforced, case, settings, n, threads)
        target = tuning_target(case.events.window, next(iter(study.solutions), DEFAULT_SOLUTION))
        work = partial(_score_null, case, unforced, settings, points, target)
        rows = run_tasks(work, range(n), threads, executor)
        return cls(study, real, pd.DataFrame(row for each in rows for row in each), n)

    @cached_property
    def distributions(self) -> pd.DataFrame:
        """The null log10 leads: a row for each surrogate, and a column for each row of `table`."""
        leads = (
            self._leads(rows).set_index("model")["log10_ratio"]
            for _, rows in self.null.groupby("surrogate")
        )
        return pd.DataFrame(leads).reset_index(drop=True)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each forced model's `log10_ratio` to the best unforced one, and then that of their mean.

        The other columns are those of `Calibration`, but are about this ratio.
        """
        table, null = self._leads(self.real), self.distributions.to_numpy()
        k = (null >= table["log10_ratio"].to_numpy()).sum(axis=0)
        table = table.assign(
            converged=self.evidences["converged"].all(),
            null=NULL,
            p_value=(1 + k) / (1 + self.n),
            p_is_bound=False,
            k=k,
            n=self.n,
            null_q95=np.quantile(null, 0.95, axis=0),
            null_over_10=(null >= DECISIVE).mean(axis=0),
        )
        return self.labelled(table)

    @cached_property
    def pacing(self) -> pd.DataFrame:
        """The verdict, as for `compare`. To be `paced`, the lead also needs a `p_value` of 0.025 or less."""
        case, last = self._case, self.table.iloc[-1]
        row = pacing.pacing_row(replace(case, events=replace(case.events, tuned="no")), self.real)
        if last["p_value"] > PACED_P:
            row |= {"paced": False, "verdict": pacing.NOT_ESTABLISHED}
        table = pd.DataFrame([row], columns=pacing.COLUMNS)
        return self.labelled(table.assign(converged=last["converged"], p_value=last["p_value"]))

    @property
    def evidences(self) -> pd.DataFrame:
        """The rows of `real`, then those of `null`."""
        return pd.concat([self.real, self.null], join="inner", ignore_index=True)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each lead's null distribution with its real value, and return the axes."""
        from paleopace.plots.null_tests import plot_calibration

        labels = [f"{row.model}\n{p_statement(row)}" for row in self.table.itertuples()]
        return plot_calibration(
            self.table.assign(label=labels, log10_bf=self.table["log10_ratio"]),
            self.distributions.to_numpy(),
            f"{self.n:,} {NULL}",
            f"{self._case.events.name}; {scoring(self.study)}",
            ax,
            "log$_{10}$ Bayes factor against the best unforced model",
            "real record",
        )

    def sections(self) -> list[Section]:
        """The verdict, then the table and how to read it."""
        verdict = next(self.pacing.itertuples())
        numbers = (self.null["surrogate"] + 1).astype(str)
        null = self.null.assign(model=self.null["model"] + " on null record " + numbers)
        return tuned_null_sections(
            self.study,
            self.table,
            verdict,
            pd.concat([self.real, null], ignore_index=True),
            PACED_P,
            TUNING_SHIFT,
        )

    def is_whole(self) -> bool:
        """Whether its tables have the rows that its study calls for."""
        return has_rows_of([self._case], self.real) and has_rows_of(
            [self._case] * self.n, self.null
        )

    def _run_again(self, threads: int | None) -> Self:
        return self.of(self.study, threads, self.n)

    @property
    def _case(self) -> Case:
        return self.study.cases[0].with_rival()

    def _leads(self, cells: pd.DataFrame) -> pd.DataFrame:
        """From one record's evidences: each forced model's lead, and that of the verdict."""
        forced = cells[cells["forced"]]
        groups = {
            name: cells[~cells["forced"] | (cells["model"] == name)] for name in forced["model"]
        }
        rows = {name: pacing.pacing_row(self._case, group) for name, group in groups.items()}
        if len(rows) > 1:
            whole = pacing.pacing_row(self._case, cells)
            rows[f"mean of {whole['forced_models']}"] = whole
        return pd.DataFrame(
            self._case.key
            | {"model": name, "log10_bf": row["log10_forced"]}
            | {"log10_ratio": row["log10_ratio"], "error": row["error"]}
            for name, row in rows.items()
        )


def _posterior_points(
    unforced: Candidate, case: Case, settings: Settings, n: int, threads: int | None
) -> Floats:
    """`n` points of the unforced model's cube, in columns, from its posterior on the real record."""
    problem = problem_of(unforced, case.events, settings)
    if not problem.dimensions:
        return np.empty((0, n))
    fine = replace(settings, samples=None)
    [result] = run_tasks(lambda _: estimate(problem, fine, _UNFORCED_DRAWS), [0], threads)
    assert result.posterior is not None
    return equal_points(result.posterior, n, np.random.default_rng(settings.seed))


def _score_null(
    case: Case, unforced: Candidate, settings: Settings, points: Floats, target: Floats, number: int
) -> Sequence[dict[str, Any]]:
    rng = np.random.default_rng([settings.seed, number])
    source = problem_of(unforced, case.events, settings)
    record = tuned_unforced_record(source, points[:, [number]], target, rng)
    settings = replace(settings, seed=int(rng.integers(2**32)))
    return [
        {"surrogate": number}
        | evidence_row(case, each, estimate(problem_of(each, record, settings), settings))
        for each in case.candidates
    ]
