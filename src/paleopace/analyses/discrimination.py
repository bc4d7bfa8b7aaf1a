"""How often the true model wins, on events simulated from each model."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, Unpack

import pandas as pd

from paleopace.analyses.planning import EventSources, StudyOptions, check_repeats, plan
from paleopace.analyses.record_input import wants_record
from paleopace.analyses.result import Result
from paleopace.analyses.simulated_records import template_record
from paleopace.analyses.simulated_sets import WINDOW, score_one_set, template
from paleopace.core.display import Section
from paleopace.core.errors import InputError
from paleopace.core.keywords import public
from paleopace.core.parallel import run_tasks
from paleopace.core.spans import Span
from paleopace.core.spelling import option
from paleopace.inference.ranking import DECISIVE
from paleopace.inference.study import Study, evidences
from paleopace.models import free_cycle
from paleopace.models.selection import available_forcings, record_thresholds
from paleopace.sentences.null_tests import discrimination_section
from paleopace.sentences.phrases import scoring

DEFAULT_SETS, DEFAULT_RECORDS = 50, 10
# Every model is scored on the records of every model, so the default ones are few.
RECORD_FORCINGS = ("Tilt", "Precession", "PT")


@public
def discriminate(
    events: EventSources | None = None,
    *,
    n: int | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    **options: Unpack[StudyOptions],
) -> "Discrimination":
    """Simulate events from each model, and score every model on them.

    With events, or a `window` and a `sigma`, it draws sets from each model's prior and from the
    likelihood in use, with the same window, gaps and age errors. The default models are the paper's
    forcings under the one threshold that does best on the events. With neither, it scores the
    noise-free sets of the paper's Figure 8.

    Given a whole record, or `record=True` with a `window` and a `sigma`, it simulates records with
    the same samples and age errors. The default models are then Tilt, Precession and PT under one
    threshold, and FreeCycle.

    Parameters
    ----------
    events
        One set of events, as for `compare`, whose other keywords work too.
    n
        The number of sets from each model; 50 by default, or 10 records.
    threads
        As for `compare`.
    executor
        A `concurrent.futures` executor to use in place of threads. The digits are the same.

    Returns
    -------
    Discrimination
        Its `table` has a row for each true_model and scored model, with the shares wins, decisive
        and ruled_out; the median log10_bf; and error, converged, sets and likelihood.

    Examples
    --------
    >>> list(discriminate("DD", models="PT/100kyr,Tilt/41kyr", n=2).table.sets)
    [2, 2, 2, 2]
    """
    if wants_record(events, options):
        study = _study_of_records(events, dict(options))
        n = DEFAULT_RECORDS if n is None else n
        return Discrimination.of(study, threads, n, executor).checked()
    if events is None and not {"window", "sigma"} & set(options):
        if n is not None:
            raise InputError(f"{option('n')} needs {_what_sets_are_like()}, to simulate sets like.")
        return Discrimination.of(_papers_study(options), threads, None, executor).checked()
    study = _study_like(events, dict(options), threads)
    return Discrimination.of(study, threads, DEFAULT_SETS if n is None else n, executor).checked()


def _what_sets_are_like() -> str:
    return f"events, or a {option('window')} and a {option('sigma')}"


def _study_like(events: EventSources | None, options: dict[str, Any], threads: int | None) -> Study:
    source = events
    if source is None:
        if not {"window", "sigma"} <= set(options):
            raise InputError(
                f"Without events, give both the {option('window')} and the age error, {option('sigma')}."
            )
        sigma = options.pop("sigma") / options.pop("sigma_level", 1)
        source = template(options.pop("window"), sigma, options.pop("gaps", ()))
    study = plan(source, options, verdict=False)
    case = study.only_case("A discrimination test")
    if options.get("models") or options.get("forcings"):
        return study.on(case)
    case = case.with_candidates(each for each in case.candidates if each.model.family)
    if not options.get("thresholds"):
        best = 0
        if events is not None:
            best = evidences([case], study.settings, threads)["log10_bf"].argmax()
        family = case.models[best].family
        case = case.with_candidates(each for each in case.candidates if each.model.family == family)
    return study.on(case)


def _study_of_records(source: EventSources | None, options: dict[str, Any]) -> Study:
    if source is None:
        if not {"window", "sigma"} <= set(options):
            raise InputError(
                f"Without a record, give both the {option('window')} and the age error, {option('sigma')}."
            )
        source = template_record(options["window"])
    if not (options.get("models") or options.get("forcings")):
        window = (
            plan(source, {**options, "priors": {}}).only_case("A discrimination test").events.window
        )
        options.setdefault("thresholds", record_thresholds(window)[0])
        options |= {"forcings": RECORD_FORCINGS, "models": free_cycle.NAME}
    study = plan(source, options, verdict=False)
    return study.on(study.only_case("A discrimination test"))


def _papers_study(options: Mapping[str, Any]) -> Study:
    """Figure 8: 100 kyr cycles in the late Pleistocene, and 41 kyr cycles in the early."""
    if {"models", "thresholds"} & set(options):
        raise InputError(f"To choose models or thresholds, give {_what_sets_are_like()}.")
    cases = []
    for window, threshold in ((Span(0, 1000), "100kyr"), (Span(1000, 2000), "41kyr")):
        chosen = {"forcings": available_forcings(window), "thresholds": threshold}
        study = plan(template(window, 5), chosen | dict(options), verdict=False)
        cases.append(study.cases[0])
    return replace(study, cases=tuple(cases))


@dataclass(frozen=True, eq=False, repr=False)
class Discrimination(Result):
    """Evidences on simulated events. `discriminate` makes one.

    Attributes
    ----------
    cells
        Every model's evidence on every set.
    n
        The number of sets from each model, or None for one each at the paper's values.

    Examples
    --------
    >>> len(discriminate("DD", models="PT/100kyr,Tilt/41kyr", n=2).cells)
    8
    """

    analysis = "discriminate"
    cells: pd.DataFrame
    n: int | None

    @classmethod
    def of(
        cls,
        study: Study,
        threads: int | None = None,
        n: int | None = None,
        executor: Executor | None = None,
    ) -> Self:
        """Run a planned study."""
        if min(len(case.candidates) for case in study.cases) < 2:
            raise InputError("A discrimination test needs two models or more.")
        tasks = [
            (place, truth, number)
            for place, case in enumerate(study.cases)
            for truth in range(len(case.candidates))
            for number in range(1 if n is None else check_repeats(n))
        ]
        work = partial(score_one_set, study, n)
        results = run_tasks(
            work, tasks, threads, executor, least_batch=1 if study.of_records else 8
        )
        return cls(study, pd.DataFrame(row for rows in results for row in rows), n)

    @cached_property
    def table(self) -> pd.DataFrame:
        """For each true model and each scored one: the confusion matrix, and the median evidence.

        `wins` is the share of sets on which the scored model is best, `decisive` that on which it
        beats every other by a factor of 10, and `ruled_out` that on which another beats it so.
        """
        cells = self.cells
        by_set = cells.groupby([*WINDOW, "true_model", "set"], sort=False)["log10_bf"]
        place = by_set.rank(method="first", ascending=False)
        second = cells["log10_bf"].where(place == 2).groupby(by_set.ngroup()).transform("max")
        marked = cells.assign(
            wins=place == 1,
            decisive=cells["log10_bf"] > second + DECISIVE,
            ruled_out=cells["log10_bf"] < by_set.transform("max") - DECISIVE,
        )
        shares = dict.fromkeys(["wins", "decisive", "ruled_out"], "mean")
        totals = {"log10_bf": "median", "error": "max", "converged": "all", "set": "count"}
        table = marked.groupby([*WINDOW, "true_model", "model"], sort=False).agg(shares | totals)
        return self.labelled(table.rename(columns={"set": "sets"}).reset_index())

    @property
    def evidences(self) -> pd.DataFrame:
        """The same as `cells`."""
        return self.cells

    def plot(self, ax: Any = None) -> Any:
        """Draw the confusion matrix or, for the paper's test, the Bayes factors of each window."""
        from paleopace.plots.discrimination import plot_discrimination

        return plot_discrimination(self.table, self.n, scoring(self.study), ax)

    def sections(self) -> list[Section]:
        """The matrix of each window."""
        tables = (table.groupby(WINDOW, sort=False) for table in (self.table, self.cells))
        return [
            discrimination_section(self.study, case, rows, cells, self.n)
            for case, (_, rows), (_, cells) in zip(self.study.cases, *tables, strict=True)
        ]

    def is_whole(self) -> bool:
        """Whether its tables have the rows that its study calls for."""
        names = {each.name for _, each in self.study.cells()}
        rows = sum(len(case.candidates) ** 2 for case in self.study.cases) * (self.n or 1)
        windows = {tuple(case.events.window) for case in self.study.cases}
        return (
            len(self.cells) == rows
            and set(self.cells["model"]) == set(self.cells["true_model"]) == names
            and set(self.cells[WINDOW].itertuples(index=False, name=None)) == windows
        )

    def _run_again(self, threads: int | None) -> Self:
        return self.of(self.study, threads, self.n)
