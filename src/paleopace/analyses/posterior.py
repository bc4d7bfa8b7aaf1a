"""The posterior of one model's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import pandas as pd

from paleopace.analyses import posterior_figures as figures
from paleopace.analyses.parameter_summary import loosely_constrained
from paleopace.analyses.planning import EventSources, ScoringOptions, plan
from paleopace.analyses.posterior_tables import posterior_tables
from paleopace.analyses.record_input import wants_record
from paleopace.analyses.record_posterior import check_has_ages
from paleopace.analyses.result import Result, has_rows_of
from paleopace.core.arrays import Floats
from paleopace.core.display import Section
from paleopace.core.files import FilePath
from paleopace.core.keywords import public
from paleopace.inference import pacing
from paleopace.inference.candidate import Candidate
from paleopace.inference.study import Case, Study, with_rivals
from paleopace.io.tuned_ages import write_tuned_ages
from paleopace.models.base import Model
from paleopace.models.catalogue import ModelSource
from paleopace.sentences import posterior as words
from paleopace.sentences import record_fit, repeats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public
def posterior(
    events: EventSources,
    model: ModelSource,
    *,
    marginal: str | Sequence[str] | None = None,
    bins: int = 25,
    threads: int | None = None,
    **options: Unpack[ScoringOptions],
) -> "Posterior":
    """The posterior of a model's parameters, and how its runs fit the events or the record.

        p(parameters | events) = p(events | parameters) p(parameters) / Z

    Parameters
    ----------
    events, model
        One set of events or one record, and one model, as for `compare`, whose other keywords work too.
    marginal
        Two parameters, such as "t0,tau", over which to map the marginal likelihood too.
    bins
        The number of cells along each side of that map.
    threads
        As for `compare`.

    Returns
    -------
    Posterior
        Its `table` has the columns parameter, median, q05, q95, prior, edge, converged and
        likelihood. For a record it also has the samples' `ages`, which `save_ages` writes.

    Examples
    --------
    >>> list(posterior("DD", "PT/100kyr").table.parameter)
    ['v0', 'h0', 'a', 'alpha', 'missed', 'b', 'offset', 'width']
    """
    study = plan(events, {**options, "models": model}, verdict=wants_record(events, options))
    return Posterior.of(study, threads, marginal, bins).checked()


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(Result):
    """One model's posterior on one set of events or one record. `posterior` makes one.

    Attributes
    ----------
    evidence
        The model's row of `compare`.
    parameters
        Each one's median and 5-95% interval, and the `edge` of its prior that it piles up at.
    draws
        4,000 draws of equal weight.
    events
        For each event: the `ratio` of its predicted density to the uniform one, its probability of
        being `paired` (under the paired likelihood), and whether it is `explained`. Each event is
        judged with its own error alone, even where the errors are correlated.
    skipped
        The predicted terminations that no event pairs with: `age_ka` and `probability`.
    density
        The predicted density of terminations, per kyr.
    runs
        The ice volume, threshold and triggers of the best draws.
    marginal, marginal_over, bins
        The marginal likelihood on a grid of two parameters, if it was asked for.
    fit
        For each bin of a record: its `value`, the model's `median` with its 5% and 95% points `low`
        and `high`, the `residual`, and the `innovation`, which should follow Student's t.
    noise
        For a record, each `check` of the residuals against the noise model, and whether it `passed`.
    sample_ages, ensemble, rivals
        For a record: the numbers of `ages`, 200 draws of them, and the row of `FreeCycle`.

    Examples
    --------
    >>> int(posterior("DD", "PT/100kyr").events.explained.sum()) >= 10
    True
    """

    analysis = "posterior"
    evidence: pd.DataFrame
    parameters: pd.DataFrame
    draws: pd.DataFrame
    events: pd.DataFrame = field(default_factory=pd.DataFrame)
    density: pd.DataFrame = field(default_factory=pd.DataFrame)
    runs: pd.DataFrame = field(default_factory=pd.DataFrame)
    skipped: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["age_ka", "probability"])
    )
    marginal: pd.DataFrame = field(default_factory=pd.DataFrame)
    marginal_over: Sequence[str] | None = None
    bins: int = 25
    fit: pd.DataFrame = field(default_factory=pd.DataFrame)
    noise: pd.DataFrame = field(default_factory=pd.DataFrame)
    sample_ages: pd.DataFrame = field(default_factory=pd.DataFrame)
    ensemble: pd.DataFrame = field(default_factory=pd.DataFrame)
    rivals: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(
        cls,
        study: Study,
        threads: int | None = None,
        marginal: str | Sequence[str] | None = None,
        bins: int = 25,
    ) -> Self:
        """Run a planned study."""
        return cls(study, **posterior_tables(study, marginal, bins, threads))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The `parameters`, with whether their evidence converged."""
        return self.labelled(self.parameters.assign(converged=self.evidence["converged"].all()))

    @property
    def evidences(self) -> pd.DataFrame:
        """The model's evidence and any rival's, then those of the cells of `marginal`."""
        if self.marginal.empty:
            return self._with_rival
        cells = self.labelled(self.marginal).assign(model=self.model.name)
        return pd.concat([self._with_rival, cells], join="inner")

    @cached_property
    def pacing(self) -> pd.DataFrame:
        """For a record, the verdict of `compare` on this model alone: whether tuning is warranted."""
        rows = []
        if self.study.of_records:
            rows = [pacing.pacing_row(self.study.cases[0], self._with_rival)]
        return self.labelled(pd.DataFrame(rows, columns=pacing.COLUMNS))

    @property
    def ages(self) -> pd.DataFrame:
        """For each sample of a record: its `age_ka` and `value`, and its age under the model.

        That is `median_ka`, with the 5% and 95% points `low_ka` and `high_ka`. It is an orbital
        tuning, so each row has the `log10_ratio` and `verdict` of `pacing`, and `converged`.
        """
        check_has_ages(self.study.cases[0], self.sample_ages)
        verdict = self.pacing.iloc[0][["log10_ratio", "verdict"]]
        return self.sample_ages.assign(**verdict, converged=self._with_rival["converged"].all())

    def save_ages(self, path: FilePath) -> None:
        """Write 200 draws of a record's ages as CSV, marked as tuned, for `age_ensemble` to read."""
        check_has_ages(self.study.cases[0], self.sample_ages)
        write_tuned_ages(self.ensemble, self.model.name, path)

    @property
    def model(self) -> Model:
        """The model, with its priors."""
        return self._candidate.model

    def to_dict(self) -> dict[str, Floats]:
        """The draws as (chain, draw) arrays, which ArviZ's functions accept."""
        return {str(name): column.to_numpy()[None] for name, column in self.draws.items()}

    def plot(self, ax: Any = None) -> Any:
        """Draw the corner plot, and return its square array of axes."""
        return figures.corner(self._candidate, self.draws, self.parameters, self._title(), ax)

    def plot_fit(self, ax: Any = None) -> Any:
        """Draw the best runs, and the predicted density with the events. It returns two axes.

        For a record it returns three: the model's inputs, the record with its band, and the residuals.
        """
        events = self.study.cases[0].events
        if events.is_record:
            return figures.record_fit(self.model, events, self.fit, self._title(), ax)
        tables = (self.runs, self.density, self.events, self.skipped)
        return figures.events_fit(events, tables, self._title(), ax)

    def plot_marginal(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the map of the marginal likelihood, and return its axes."""
        return figures.marginal_map(
            self.study, self.marginal, self.marginal_over, self._title(), ax
        )

    def sections(self) -> list[Section]:
        """The parameters, then the fit."""
        data, transition = self.study.cases[0].events, self.model.transition
        notes = []
        if transition:
            loose = loosely_constrained(self._candidate, self.parameters)
            notes.append(words.transition_sentence(self.parameters, transition, loose, data))
        if self.marginal_over:
            notes += words.marginal_sentences(self.labelled(self.marginal), self.marginal_over)
        sections = [words.parameter_section(self.study, self.evidence, self.parameters, notes)]
        if not data.is_record:
            return [*sections, words.fit_section(data, self.events, self.skipped, self.evidence)]
        sections.append(record_fit.fit_section(self.fit, self.noise))
        if len(self.sample_ages) and not data.exact_ages:
            verdict = next(self.pacing.itertuples())
            sections.append(record_fit.ages_section(data, self.ages, verdict, self._with_rival))
        return sections

    def is_whole(self) -> bool:
        """Whether its tables have the rows that its study calls for."""
        case = self.study.cases[0]
        fitted = self.fit if case.events.is_record else self.events
        return (
            has_rows_of(self.study.cases, self.evidence)
            and has_rows_of([Case(case.events, (case.rival,))] if case.rival else [], self.rivals)
            and set(self._candidate.free) <= set(self.parameters["parameter"]) & set(self.draws)
            and np.array_equal(fitted["age_ka"], case.events.age)
        )

    def disagreement(self, again: Self) -> str:
        """How a repeat differs from this result beyond the errors, in words; or nothing."""
        of_evidences = super().disagreement(again)
        if of_evidences:
            return of_evidences
        # A median can jump between two peaks. It stays between the repeat's 40% and 60% points.
        for row in self.parameters.itertuples():
            low, median, high = again.draws[row.parameter].quantile([0.4, 0.5, 0.6])
            if not low - 1e-9 <= row.median <= high + 1e-9:
                return repeats.other_median(row.parameter, row.median, median)
        return ""

    def _run_again(self, threads: int | None) -> Self:
        return self.of(self.study, threads, self.marginal_over, self.bins)

    @property
    def _candidate(self) -> Candidate:
        return self.study.cases[0].candidates[0]

    @property
    def _with_rival(self) -> pd.DataFrame:
        return with_rivals(self.evidence, self.rivals)

    def _title(self) -> str:
        return words.figure_title(self.study, self.evidence)
