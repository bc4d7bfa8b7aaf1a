"""Rank pacing models on termination ages."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from paleopace.analyses import inclusion
from paleopace.analyses.result import Result
from paleopace.analyses.sections import Section, with_error
from paleopace.analyses.study import CASE_COLUMNS, Case, EventSources, Study, evidences, plan
from paleopace.analyses.verdict import verdict
from paleopace.data.events import Events

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def compare(events: EventSources, *, threads: int | None = None, **options: Any) -> "Comparison":
    """Rank pacing models by their Bayes factors against the uniform model.

    Parameters
    ----------
    events
        A built-in set's name, a path, a DataFrame or an `Events`, or a list of them.
    models
        Names such as "PT/100kyr", or `Model` objects.
    forcings, thresholds
        Shorthand for their product. A forcing is a name or a `Forcing`.
    extra_forcings
        `Forcing` objects to compare beside the others, which names may also refer to.
    priors
        Other ranges, such as ``{"100kyr.h0": (80, 140), "phi": (-180, 180)}``.
    solution
        The orbital solution; La2004 by default.
    window, dated, gaps, tuned
        As for `Events`. The other keywords of `read_events` work too.
    step, precision, samples, max_draws, seed
        The time step (1 kyr), the largest Monte Carlo error (0.02), a fixed number of plain prior
        draws instead, the budget of draws for one evidence, and the random seed (0).
    threads
        One per core by default. The digits do not depend on it.

    Examples
    --------
    >>> compare("ML", models="PT/100kyr,Tilt/41kyr").table[["model", "observed"]]
            model  observed
    0   PT/100kyr        12
    1  Tilt/41kyr        12
    """
    return Comparison.of(plan(events, **options), threads)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Bayes factors of models on event sets. `cells` has every row, in the study's order."""

    cells: pd.DataFrame

    @classmethod
    def of(cls, study: Study, threads: int | None = None) -> Self:
        return cls(study, evidences(study, threads))

    def repeat(self, threads: int | None = None) -> Self:
        return self.of(self.study, threads)

    @cached_property
    def table(self) -> pd.DataFrame:
        """For each event set, its models from best to worst, without those that never trigger."""
        order = self.cells.groupby(CASE_COLUMNS, sort=False).ngroup()
        ranked = self.cells.assign(case=order).sort_values(
            ["case", "log10_bf"], ascending=[True, False]
        )
        return ranked[~_silent(ranked)].drop(columns="case").reset_index(drop=True)

    @cached_property
    def inclusion(self) -> pd.DataFrame:
        """The evidence for including obliquity, precession and eccentricity."""
        rows = [
            row
            for case in self.study.cases
            for row in inclusion.inclusion(case, case.rows(self.cells))
        ]
        return pd.DataFrame(rows, columns=inclusion.COLUMNS)

    @property
    def verdict(self) -> str:
        """What the ranking says, one paragraph for each event set."""
        return "\n\n".join(
            f"{case.events.name}: {' '.join(self._verdict(case))}" for case in self.study.cases
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from paleopace.plots.bayes_factors import plot_comparison

        return plot_comparison(self, ax)

    def sections(self) -> list[Section]:
        sections = []
        for case in self.study.cases:
            sections.append(_ranking_section(case, case.rows(self.table)))
            if len(included := case.rows(self.inclusion)):
                sections.append(_inclusion_section(included))
            sections.append(Section(f"Verdict on {case.events.name}", None, self._verdict(case)))
        return sections

    def _verdict(self, case: Case) -> list[str]:
        cells = case.rows(self.cells)
        return verdict(case.events, case.rows(self.table), list(cells["model"][_silent(cells)]))


def describe(events: Events) -> str:
    """One line on an event set."""
    gaps = f", without {', '.join(map(str, events.gaps))}" * bool(events.gaps)
    left_out = f" ({events.left_out} more left out)" * bool(events.left_out)
    count = f"{len(events)} termination {events.dated}{'s' * (len(events) > 1)}"
    return f"{events.name}: {count} in {events.window}{gaps}{left_out}"


def model_labels(rows: pd.DataFrame) -> "pd.Series":
    """Model names, with a star where a prior was changed."""
    return rows["model"].where(rows["changed"] == "", rows["model"] + "*")


def _silent(cells: pd.DataFrame) -> "pd.Series":
    return (cells["predicted"] == 0) & (cells["log10_bf"].abs() < 1e-6)


def _ranking_section(case: Case, ranked: pd.DataFrame) -> Section:
    table = pd.DataFrame(
        {
            "model": model_labels(ranked),
            "log10 Bayes factor": [with_error(row) for _, row in ranked.iterrows()],
            "predicted": ranked["predicted"].map("{:.1f}".format),
            "observed": ranked["observed"],
        }
    )
    notes = [
        f"* Changed priors, {changes}: {', '.join(rows['model'])}."
        for changes, rows in ranked[ranked["changed"] != ""].groupby("changed")
    ]
    return Section(describe(case.events), table if len(table) else None, notes)


def _inclusion_section(rows: pd.DataFrame) -> Section:
    cells = rows.assign(text=[with_error(row) for _, row in rows.iterrows()])
    table = cells.pivot_table("text", "threshold", "element", "first", sort=False)
    return Section(
        "Evidence for including each element (log10)", table.reset_index().rename_axis(columns=None)
    )
