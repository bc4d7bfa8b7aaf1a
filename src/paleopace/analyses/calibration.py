"""How often a forcing that cannot be the cause scores as well as the real one."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self, Unpack

import numpy as np
import pandas as pd

from paleopace.analyses.inclusion import element_subset
from paleopace.analyses.planning import EventSources, StudyOptions, check_repeats, plan
from paleopace.analyses.record_input import wants_record
from paleopace.analyses.result import Result
from paleopace.analyses.surrogate_scores import (
    SHIFTED,
    null_name,
    replaced_series,
    score_surrogates,
)
from paleopace.analyses.tuned_calibration import RECORD_SURROGATES, TunedCalibration
from paleopace.core.display import Section
from paleopace.core.errors import InputError, choose
from paleopace.core.keywords import public
from paleopace.forcing.catalogue import ELEMENT_SUBSETS, ELEMENTS
from paleopace.inference.candidate import Candidate
from paleopace.inference.ranking import DECISIVE, never_triggers
from paleopace.inference.study import Case, Study, evidences
from paleopace.models.base import FORCING
from paleopace.models.catalogue import Catalogue
from paleopace.sentences.null_tests import calibration_section, p_statement
from paleopace.sentences.phrases import scoring

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SMALLEST_SHIFTED_P = 0.005  # nearby shifts are dependent: 20 Myr hold about 200 distinct ones
SURROGATES = 1000
COMPONENTS = {**ELEMENTS, "tilt": "T", "E": "E", "P": "P", "T": "T"}


@public
def calibrate(
    events: EventSources,
    *,
    n: int | None = None,
    component: str | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    **options: Unpack[StudyOptions],
) -> "Calibration | TunedCalibration":
    """Score forcing from the wrong epoch, to see how often it does as well as the real one.

        p = (1 + k) / (1 + n)

    where k of the n surrogate forcings reach the real forcing's Bayes factor.

    A tuned record would pass that test whatever paced it. Its null is instead unforced records that
    were tuned to an ice model: see `TunedCalibration`.

    Parameters
    ----------
    events
        One set of events or one record, as for `compare`, whose other keywords work too. Models with
        nothing to replace are left out.
    n
        The number of surrogate forcings. Each serves all the models. By default 1,000, or 39 for a
        record.
    component
        "obliquity", "precession" or "eccentricity": replace only this, and keep the others. This
        uses the wrong epoch for a tuned record too, and is then circular.
    threads
        As for `compare`.
    executor
        A `concurrent.futures` executor to use in place of threads. The digits are the same.

    Returns
    -------
    Calibration or TunedCalibration
        Its `table` has each model's log10_bf, error and converged; the kind of `null`; p_value,
        p_is_bound, k and n; and the null's 95% point and share over 10, null_q95 and null_over_10.

    Examples
    --------
    >>> list(calibrate("DD", models="PT/100kyr,Tilt/41kyr", n=5).table.model)
    ['PT/100kyr', 'Tilt/41kyr', 'best of 2']
    """
    letter = None if component is None else COMPONENTS[choose(component, COMPONENTS, "component")]
    study = plan(events, options, verdict=wants_record(events, options))
    case = study.only_case("A calibration")
    if n is None:
        n = RECORD_SURROGATES if study.of_records else SURROGATES
    if study.of_records and case.events.tuned == "yes" and letter is None:
        return TunedCalibration.of(study, threads, n, executor).checked()
    study = study.on(Case(case.events, case.candidates))
    return Calibration.of(study, threads, n, letter, executor).checked()


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Result):
    """Bayes factors under the real forcing and under surrogates. `calibrate` makes one.

    Attributes
    ----------
    real
        Each model's row of `compare`.
    null
        One row for each surrogate and model.
    n, component
        As they were asked for.

    Examples
    --------
    >>> calibrate("DD", models="PT/100kyr", n=3).distributions.shape
    (3, 1)
    """

    analysis = "calibrate"
    real: pd.DataFrame
    null: pd.DataFrame
    n: int
    component: str | None

    @classmethod
    def of(
        cls,
        study: Study,
        threads: int | None = None,
        n: int = SURROGATES,
        component: str | None = None,
        executor: Executor | None = None,
    ) -> Self:
        """Run a planned study."""
        planned, settings, n = study.only_case("A calibration"), study.settings, check_repeats(n)
        for model in planned.models:
            model.require(bool(model.series) or not model.forced, "its forcing cannot be replaced")
        chosen = [each for each in planned.candidates if replaced_series(each.model, component)]
        if not chosen:
            wanted = f"the component {component}" if component else "a forcing"
            raise InputError(f"None of the selected models has {wanted} to calibrate.")
        case = Case(planned.events, tuple(chosen))
        real = evidences([case], settings, threads)
        silent = ", ".join(real["model"][never_triggers(real)])
        if silent:
            raise InputError(
                f"{silent} never triggers a termination in the window, so it cannot be calibrated."
            )
        real["null"] = [null_name(model, component, case.events.window) for model in case.models]
        simpler = [_without(each, component) for each in chosen]
        if all(simpler):
            rivals = evidences([case.with_candidates(filter(None, simpler))], settings, threads)
            real = real.assign(without=rivals["model"], log10_bf_without=rivals["log10_bf"])
            real["converged"] &= rivals["converged"]
        null = score_surrogates(case, settings, component, n, real, threads, executor)
        return cls(study, real, null, n, component)

    @cached_property
    def distributions(self) -> pd.DataFrame:
        """The null log10 Bayes factors: a row for each surrogate, and a column for each row of `table`."""
        wide = self.null.pivot(index="surrogate", columns="model", values="log10_bf")
        wide = wide[list(self.real["model"])]
        if wide.shape[1] > 1:
            wide[f"best of {wide.shape[1]}"] = wide.max(axis=1)
        return wide

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each model's p-value, and that of the best of them.

        For shifted forcing, a p under 0.005 is given as 0.005, with `p_is_bound`.
        """
        unused = ["predicted", "observed", "forced", "draws", "upper_bound", "likelihood"]
        table = self.real.drop(columns=unused, errors="ignore")
        table["converged"] &= table["model"].map(self.null.groupby("model")["converged"].all())
        if len(table) > 1:
            best = table.loc[[table["log10_bf"].idxmax()]].assign(
                model=self.distributions.columns[-1],
                null=" and ".join(dict.fromkeys(" and ".join(table["null"]).split(" and "))),
                converged=table["converged"].all(),
            )
            best = best.drop(columns=["without", "log10_bf_without"], errors="ignore")
            table = pd.concat([table, best], ignore_index=True)
        null = self.distributions.to_numpy()
        k = (null >= table["log10_bf"].to_numpy()).sum(axis=0)
        p = (1 + k) / (1 + self.n)
        smallest = np.where(table["null"].str.contains(SHIFTED), SMALLEST_SHIFTED_P, 0)
        table = table.assign(
            p_value=np.maximum(p, smallest),
            p_is_bound=p < smallest,
            k=k,
            n=self.n,
            null_q95=np.quantile(null, 0.95, axis=0),
            null_over_10=(null > DECISIVE).mean(axis=0),
        )
        if "without" in table:
            without = table.pop("log10_bf_without")
            table["log10_ratio"] = table["log10_bf"] - without
            table["ratio_null_q95"] = table["null_q95"] - without
        return self.labelled(table)

    @property
    def evidences(self) -> pd.DataFrame:
        """The rows of `real`, then those of `null`."""
        return pd.concat([self.real, self.null], join="inner", ignore_index=True)

    @property
    def element(self) -> str | None:
        """The one element that was replaced, if not the whole forcing."""
        return {letter: name for name, letter in ELEMENTS.items()}.get(self.component or "")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each model's null distribution with its real value, and return the axes."""
        from paleopace.plots.null_tests import plot_calibration
        from paleopace.plots.style import bayes_factor_label

        labels = [f"{row.model}\n{p_statement(row)}" for row in self.table.itertuples()]
        return plot_calibration(
            self.table.assign(label=labels),
            self.distributions.to_numpy(),
            f"{self.n:,} surrogates of {self.element or 'the forcing'}",
            f"{self.study.cases[0].events.name}; {scoring(self.study)}",
            ax,
            bayes_factor_label(self.study.baseline),
        )

    def sections(self) -> list[Section]:
        """The table, and how to read it."""
        return [calibration_section(self.study, self.table, self.evidences, self.element)]

    def is_whole(self) -> bool:
        """Whether its tables have the rows that its study calls for."""
        case = self.study.cases[0]
        return (
            len(self.null) == self.n * len(self.real) > 0
            and set(self.real["model"]) <= {model.name for model in case.models}
            and all((self.real[name] == value).all() for name, value in case.key.items())
        )

    def _run_again(self, threads: int | None) -> Self:
        return self.of(self.study, threads, self.n, self.component)


def _without(candidate: Candidate, component: str | None) -> Candidate | None:
    """The paper's model of the remaining elements, with the same changes to its priors."""
    model, letters = candidate.model, element_subset(candidate.model)
    if not (component and letters and model.family):
        return None
    source = model.inputs[FORCING]
    if source.forcing.solution is None:
        return None
    names = {subset: name for name, subset in ELEMENT_SUBSETS.items()}
    catalogue = Catalogue(source.forcing.solution)
    simpler = catalogue.with_threshold(names[letters.replace(component, "")], model.family)
    changes = {name: model.priors[name] for name in model.changed if name not in source.shares}
    # A series keeps its lag, whose name depends on how many series there are.
    old_lags = dict(zip(letters, source.lags, strict=True))
    for series, lag in zip(simpler.series, simpler.inputs[FORCING].lags, strict=True):
        changes[lag] = model.priors[old_lags[series.name]]
    kept = {name: prior for name, prior in changes.items() if name in simpler.priors}
    return Candidate(simpler.with_priors(**kept), candidate.likelihood)
