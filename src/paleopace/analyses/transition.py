"""Was the mid-Pleistocene transition abrupt or gradual, and when did it start and end?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, Unpack

import pandas as pd

from paleopace.analyses.planning import EventSources, ScoringOptions
from paleopace.analyses.result import Result, has_rows_of
from paleopace.analyses.transition_plan import HEIGHTS, plan_transition
from paleopace.analyses.transition_tables import transition_tables
from paleopace.core.display import Section
from paleopace.core.keywords import public
from paleopace.forcing.series import Forcing
from paleopace.inference import change
from paleopace.inference.ranking import against
from paleopace.inference.study import CASE_COLUMNS, Case, Study
from paleopace.io.paper_sets import builds_in_transition
from paleopace.sentences import transition as words
from paleopace.sentences.phrases import scoring


@public
def transition(
    events: EventSources,
    *,
    family: str | None = None,
    forcing: str | Forcing | None = None,
    threads: int | None = None,
    **options: Unpack[ScoringOptions],
) -> "TransitionTest":
    """Rank no change, an abrupt change and a gradual one, and date the change's start and end.

    One model is scored three times: with a constant threshold, with one that rises in a step, and
    with one that rises along a straight ramp. The three share all their other priors. A kind wins
    if its evidence is at least 10 times that of each other kind.

    Parameters
    ----------
    events
        One set of events or one record, of at least 1000 kyr, as for `compare`, whose other keywords
        work too. `priors` can change `t0`, the age of the change's middle; `length`, that of the
        ramp; and `early`, the early threshold over the late one.
    family
        "sawtooth", the paper's threshold model, is the default for events, and "Leloup2022" for a
        record.
    forcing
        A name or a `Forcing`. By default the sawtooth has PT, and Leloup2022 its own, CMF.
    threads
        As for `compare`.

    Returns
    -------
    TransitionTest
        Its `table` ranks the three kinds, and its `timing` has the start and the end.

    Warns
    -----
    ConvergenceWarning
        If an evidence did not reach the precision.

    Examples
    --------
    >>> result = transition("HAML", forcing="Periodic", samples=20_000, precision=1)
    >>> result.table.verdict[0]
    'circular: the list builds a transition in'
    """
    study, family = plan_transition(events, family, forcing, options)
    return TransitionTest.of(study, family, threads).checked()


@dataclass(frozen=True, eq=False, repr=False)
class TransitionTest(Result):
    """How a threshold changed, by one set of events or one record. `transition` makes one.

    Attributes
    ----------
    family
        "sawtooth" or "Leloup2022".
    cells
        The row of `compare` for each `kind`: "no change", "abrupt" and "gradual".
    parameters
        For each kind, the rows of `posterior` for its model's own parameters.
    ages
        The numbers of `timing`.
    threshold
        The threshold's `median`, `q05` and `q95` by `age_ka`, for each kind and for the average of
        all three by evidence. It leaves out the forcing's part.
    draws
        4,000 draws of `start_ka` and `end_ka` for each kind of change.

    Examples
    --------
    >>> result = transition("HAML", forcing="Periodic", samples=20_000, precision=1)
    >>> list(result.timing.kind.unique())
    ['abrupt', 'gradual', 'average']
    """

    analysis = "transition"
    family: str
    cells: pd.DataFrame
    parameters: pd.DataFrame
    ages: pd.DataFrame
    threshold: pd.DataFrame
    draws: pd.DataFrame

    @classmethod
    def of(cls, study: Study, family: str, threads: int | None = None) -> Self:
        """Run a planned study."""
        return cls(study, family, **transition_tables(study, HEIGHTS[family], threads))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The kinds from best to worst, each with its `probability`, start, end and the `verdict`.

        `log10_bf` is against the uniform model or red noise, and `log10_ratio` against no change.
        """
        cells = self.cells
        base = cells.iloc[[0] * len(cells)]
        ratios = against(cells, base, base["model"].iloc[0])
        table = cells[[*CASE_COLUMNS, "kind", "model", "log10_bf", "error", "converged"]].assign(
            log10_ratio=ratios["log10_bf"],
            ratio_error=ratios["error"].where(cells["kind"] != change.NO_CHANGE, 0.0),
            probability=change.probabilities(cells["log10_bf"]),
        )
        for point, rows in self.ages.groupby("point", sort=False):
            names = {"median_ka": f"{point}_ka", "q05_ka": f"{point}_q05", "q95_ka": f"{point}_q95"}
            table = table.join(rows.set_index("kind")[list(names)].rename(columns=names), on="kind")
        table = table.assign(verdict=self._decided.verdict).join(cells[["changed", "draws"]])
        return self.labelled(table.sort_values("log10_bf", ascending=False, ignore_index=True))

    @cached_property
    def decision(self) -> pd.DataFrame:
        """One row, whose `verdict` is a kind, "abrupt or gradual", "undecided" or "circular: ...".

        `log10_lead` is that of the `best` kind over the `second`, and `log10_change` that of the
        two changes' mean evidence over no change. A `close_call` is within two errors of 10.
        """
        row = change.verdict_row(self.cells, builds_in_transition(self._case.events))
        return self.labelled(pd.DataFrame([self._case.key | row]))

    @cached_property
    def timing(self) -> pd.DataFrame:
        """The "start" and "end" of an abrupt change, a gradual one, and their average by evidence.

        Each `point` has its `median_ka`, `q05_ka` and `q95_ka`; its probability of lying `outside`
        the window; whether the data have `constrained` it; and whether t0 or length piles up
        `at_edge` of its prior. They are dates only if the `verdict` is that of a change.
        """
        decided = self._decided
        return self.labelled(self.ages.assign(verdict=decided.verdict, converged=decided.converged))

    @property
    def verdict(self) -> str:
        """The verdict in words."""
        return " ".join(words.verdict(self._case, self.cells, self._decided))

    @property
    def evidences(self) -> pd.DataFrame:
        """The rows of `cells`."""
        return self.cells

    def plot(self, ax: Any = None) -> Any:
        """Draw the threshold against age, above the start and the end. It returns two axes."""
        from paleopace.plots.transition import plot_transition

        return plot_transition(
            self.threshold,
            self.draws,
            self.ages,
            probability=self.table.set_index("kind")["probability"].map(words.chance),
            window=self._case.events.window,
            height=HEIGHTS[self.family],
            title=words.figure_title(self._case, scoring(self.study), self._decided),
            ax=ax,
        )

    def sections(self) -> list[Section]:
        """The verdict, the ranking, then the start and the end."""
        case, decided = self._case, self._decided
        return [
            Section(
                f"Verdict on {case.events.name}", None, words.verdict(case, self.cells, decided)
            ),
            words.ranking_section(case, self.table, scoring(self.study)),
            words.timing_section(case, self.ages, self.parameters, HEIGHTS[self.family], decided),
        ]

    def is_whole(self) -> bool:
        """Whether its tables have the rows that its study calls for."""
        kinds = tuple(self.cells["kind"])
        return has_rows_of(self.study.cases, self.cells) and kinds == change.KINDS

    def _run_again(self, threads: int | None) -> Self:
        return self.of(self.study, self.family, threads)

    @property
    def _case(self) -> Case:
        return self.study.cases[0]

    @property
    def _decided(self) -> Any:
        return next(self.decision.itertuples())
