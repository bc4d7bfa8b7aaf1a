"""Running a report's analyses on one set of events or one record."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from paleopace.analyses.calibration import Calibration
from paleopace.analyses.comparison import Comparison
from paleopace.analyses.posterior import Posterior
from paleopace.analyses.rayleigh import Rayleigh
from paleopace.analyses.sensitivity import Sensitivity, with_leads
from paleopace.analyses.tuned_calibration import TunedCalibration
from paleopace.core.errors import InputError
from paleopace.inference.candidate import Candidate
from paleopace.inference.ranking import leaders
from paleopace.inference.screening import rough_evidences
from paleopace.inference.study import Case, Study
from paleopace.io.event_sources import read_events
from paleopace.models.catalogue import Catalogue

PUBLISHED = ("Paillard1998", "Ganopolski2024")
# The costlier checks are run on so many of the best models, with the best unforced one.
FOLLOWED, FORCED_FOLLOWED_ON_A_RECORD = 6, 2
CALIBRATED = 2  # of the leading forced models. Each takes hundreds of evidences
CORRELATIONS = {"independent": 0.0, "100 kyr": 100.0, "500 kyr": 500.0, "fully": float("inf")}
CORRELATED_DRAWS = 30_000  # these are costly, so a value that needs more stays rough


@dataclass(frozen=True)
class Examination:
    """The last three are only for events. `phases` holds the reason if that test cannot be made."""

    comparison: Comparison
    posterior: Posterior | None
    sensitivity: Sensitivity
    calibration: Calibration | TunedCalibration | None
    published: Comparison | None = None
    correlations: pd.DataFrame | None = None
    phases: Rayleigh | str | None = None

    @classmethod
    def of(
        cls,
        study: Study,
        variants: Sequence[str],
        reference: str | None,
        solution: str,
        n: int,
        threads: int | None,
    ) -> "Examination":
        comparison = Comparison.of(study, threads, reference)
        ranked = comparison.table
        if ranked.empty:
            raise InputError("No selected model ever triggers a termination in the window.")
        best = ranked[:FOLLOWED]
        if study.of_records:
            best = ranked[ranked["forced"]][:FORCED_FOLLOWED_ON_A_RECORD]
        [leader], unforced = _named(study, ranked[:1]), _named(study, ranked[~ranked["forced"]][:1])
        followed = [*_named(study, best), *unforced]
        alone = _only(study, [leader], verdict=study.of_records)
        examined = cls(
            comparison,
            Posterior.of(alone, threads) if leader.free else None,
            Sensitivity.of(_only(study, followed, verdict=True), threads, variants),
            _calibration(study, ranked, followed, n, threads),
        )
        if study.of_records:
            return examined
        beside = [leader, *unforced, *_published(study, solution)]
        return replace(
            examined,
            published=Comparison.of(_only(study, beside), threads),
            correlations=_under_correlations(_only(study, followed), threads),
            phases=_phase_test(study, solution),
        )

    @property
    def study(self) -> Study:
        return self.comparison.study

    @property
    def studies(self) -> list[Study]:
        """Those that between them hold every model that was run."""
        return [each.study for each in (self.comparison, self.published) if each]

    @property
    def variants(self) -> pd.DataFrame:
        """The sensitivity's summary, with each lead estimated for the whole comparison.

        Only the best models were varied. The whole comparison's lead is taken to change by the same
        factor as theirs.
        """
        summary, whole = self.sensitivity.summary, self.comparison.pacing["log10_ratio"]
        if whole.empty:
            return summary
        change = summary["log10_ratio"] - summary["log10_ratio"].iloc[0]
        return with_leads(summary, whole.iloc[0] + change)

    @property
    def evidences(self) -> pd.DataFrame:
        results = (
            self.comparison,
            self.published,
            self.posterior,
            self.sensitivity,
            self.calibration,
        )
        tables = [result.evidences for result in results if result]
        return pd.concat([*tables, self.correlations], join="inner")


def _candidates(study: Study) -> dict[str, Candidate]:
    return {each.name: each for each in study.cases[0].with_rival().candidates}


def _named(study: Study, rows: pd.DataFrame) -> list[Candidate]:
    return [_candidates(study)[name] for name in rows["model"]]


def _only(study: Study, candidates: Iterable[Candidate], verdict: bool = False) -> Study:
    """The study with only these models and, for a `verdict` on them, the unforced rival."""
    chosen, rival = tuple(dict.fromkeys(candidates)), None
    if verdict and any(each.model.forced for each in chosen):
        rival = _candidates(study).get(chosen[0].likelihood.rival or "")
    return study.on(Case(study.cases[0].events, chosen, None if rival in chosen else rival))


def _calibration(
    study: Study, ranked: pd.DataFrame, followed: Sequence[Candidate], n: int, threads: int | None
) -> Calibration | TunedCalibration | None:
    if study.of_records and study.cases[0].events.tuned == "yes" and ranked["forced"].any():
        return TunedCalibration.of(study, threads, n)  # its verdict needs every model
    close = [each for each in _named(study, leaders(ranked)) if each in followed]
    forced = [each for each in close if each.model.forced and each.model.series][:CALIBRATED]
    return Calibration.of(_only(study, forced), threads, n) if forced else None


def _published(study: Study, solution: str) -> list[Candidate]:
    assert study.likelihood is not None
    present, catalogue = _candidates(study), Catalogue(solution)
    return [
        present.get(name) or Candidate.of(catalogue.model(name), study.likelihood)
        for name in PUBLISHED
    ]


def _phase_test(study: Study, solution: str) -> Rayleigh | str:
    try:
        return Rayleigh.of(_only(study, []), None, solution)
    except InputError as reason:
        return str(reason)


def _under_correlations(study: Study, threads: int | None) -> pd.DataFrame:
    """The candidates' rough rows for each `length` of correlation of the age errors."""
    case = study.cases[0]
    sets = {} if case.events.correlation is None else {"as given": case.events}
    for label, length in CORRELATIONS.items():
        sets[label] = read_events(case.events, age_correlation=length or "none")
    cases = [Case(each, case.candidates) for each in sets.values()]
    cells = rough_evidences(cases, study.settings, threads, CORRELATED_DRAWS)
    return cells.assign(length=[label for label in sets for _ in case.candidates])
