"""Whether a comparison survives other priors, likelihoods, windows and events."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import pandas as pd

from paleopace.analyses.detected import DetectingOptions, plan_with_detector
from paleopace.analyses.planning import EventSources
from paleopace.analyses.record_input import wants_record
from paleopace.analyses.result import Result, has_rows_of
from paleopace.analyses.variant_scores import score_variants
from paleopace.analyses.variants import (
    LEFT_OUT,
    MODEL_VARIANTS,
    RULE_VARIANTS,
    UNCHANGED,
    VARIANTS,
    chosen_variants,
    varied_cases,
)
from paleopace.core.display import Section
from paleopace.core.errors import InputError
from paleopace.core.keywords import public
from paleopace.inference.pacing import pacing_row
from paleopace.inference.ranking import DECISIVE, against, is_bound, leaders, never_triggers
from paleopace.inference.study import Study, with_rivals
from paleopace.models.catalogue import ModelSource
from paleopace.models.selection import listed
from paleopace.sentences.phrases import model_labels, scoring
from paleopace.sentences.sensitivity import sensitivity_section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DRAWN_OMISSIONS = 8


@public
def sensitivity(
    events: EventSources,
    *,
    variants: str | Sequence[str] | None = None,
    reference: ModelSource | None = None,
    threads: int | None = None,
    **options: Unpack[DetectingOptions],
) -> "Sensitivity":
    """Repeat a comparison with other priors, likelihood, windows and ages, and without each event.

    Parameters
    ----------
    events
        One set of events, as for `compare`, whose other keywords work too. Given a `Detection` or a
        record's file, it also varies the detector's settings. A `Record`, or `record=True`, is
        scored whole.
    variants
        Some of lag, hlarge, hsmall, alarge, asmall, blarge, bsmall, phi, wide, narrow, anti,
        likelihood, window, shift, without and detector. By default all that apply. For a whole
        record: those of the models' priors, anti, scalelarge, linelarge, notrend, memorysmall,
        noiselarge, bin, sigma, correlation and window.
    reference, threads
        As for `compare`.
    detect
        True to find the events in a `Record`, or in a name that is also that of a list, as LR04 is.
    value, direction, rule, smooth, short_cycles, max_gap, depth, dated_depths, stray_ages
        For a record, as for `detect`.

    Returns
    -------
    Sensitivity
        Its `table` has a `variant` before the columns of `compare`. Its `summary` says what changes.

    Examples
    --------
    >>> list(sensitivity("DD", models="PT/100kyr", variants="anti,shift").table.variant)
    ['none', 'anti', 'shift -5', 'shift +5']
    """
    whole = wants_record(events, options) and not options.get("detect")
    chosen = chosen_variants(listed(variants), whole)
    study, detector_settings = plan_with_detector(events, options, reference, "detector" in chosen)
    name = None if reference is None else study.cases[0].candidates[-1].name
    return Sensitivity.of(study, threads, chosen, name, detector_settings).checked()


def with_leads(summary: pd.DataFrame, log10_ratio: "pd.Series") -> pd.DataFrame:
    """A summary with these leads of the forced models, and where they cross the factor of 10."""
    decisive = log10_ratio >= DECISIVE
    crosses = (decisive != decisive.iloc[0]) & log10_ratio.notna()
    return summary.assign(log10_ratio=log10_ratio, verdict_changes=crosses)


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity(Result):
    """The rows of `compare` under each variant. `sensitivity` makes one.

    Attributes
    ----------
    cells
        Every row, against the uniform model or red noise. A model has none where a variant does not apply.
        Among more than 12 models, one that is far behind has `rough` values, with larger errors.
    variants
        Those that were asked for.
    reference, rivals
        As for `Comparison`.
    detector_settings
        What the study's further event sets were detected with.

    Examples
    --------
    >>> list(sensitivity("DD", models="PT/100kyr", variants="blarge").summary.same)
    [True, True]
    """

    analysis = "sensitivity"
    cells: pd.DataFrame
    variants: Sequence[str]
    reference: str | None = None
    rivals: pd.DataFrame = field(default_factory=pd.DataFrame)
    detector_settings: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        study: Study,
        threads: int | None = None,
        variants: Sequence[str] = VARIANTS,
        reference: str | None = None,
        detector_settings: Sequence[str] = (),
    ) -> Self:
        """Run a planned study."""
        assert study.likelihood is not None
        case = study.cases[0] if detector_settings else study.only_case("A sensitivity analysis")
        detected = dict(
            zip(detector_settings, (each.events for each in study.cases[1:]), strict=True)
        )
        varied = dict(varied_cases(case, study.likelihood, variants, detected))
        varied = {name: each for name, each in varied.items() if each.candidates}
        if set(variants) - {UNCHANGED} and len(varied) == 1:
            raise InputError(
                f"No variant applies to these models and events, of: {', '.join(variants)}."
            )
        cells, rivals = score_variants(varied, study.settings, threads)
        if never_triggers(cells[cells["variant"] == UNCHANGED]).all():
            raise InputError("No selected model ever triggers a termination in the window.")
        return cls(study, cells, list(variants), reference, rivals, list(detector_settings))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows of the models that trigger, against the reference in the same variant if any."""
        table = self.labelled(self.cells.assign(upper_bound=is_bound(self.cells)))
        table = table[~never_triggers(table)].reset_index(drop=True)
        if self.reference is None:
            return table
        bases = {name: rows[rows["model"] == self.reference] for name, rows in self._fields.items()}
        table = table[[len(bases[name]) > 0 for name in table["variant"]]].reset_index(drop=True)
        return against(table, pd.concat(bases[name] for name in table["variant"]), self.reference)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """For each variant: its `leader`, and who `joins` or `leaves` the models within 10 times of it.

        A model that a variant does not apply to takes part unchanged. `borderline` says that every
        change is within two Monte Carlo errors of not being one. `log10_ratio` is that of the
        verdict on pacing, and `verdict_changes` says whether it has crossed the factor of 10.
        """
        usual = set(leaders(self._ranked_in(UNCHANGED))["model"])
        present = [name for name in self.table["variant"].unique() if len(self._ranked_in(name))]
        summary = pd.DataFrame(self._summary_row(name, usual) for name in present)
        return with_leads(summary, summary["log10_ratio"])

    @property
    def evidences(self) -> pd.DataFrame:
        """The rows of `cells`, then those of `rivals`."""
        return with_rivals(self.cells, self.rivals)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw models against variants, with each leader in bold, and return the axes.

        Of many events left out in turn, it shows the 8 that matter most.
        """
        from paleopace.plots.heat_map import plot_heat_map

        cells, omissions = self.heat_map_cells(), self._omissions_by_effect()
        kind, base = "Variant", self.reference or self.study.baseline
        if len(omissions) > DRAWN_OMISSIONS:
            cells = cells[~cells["variant"].isin(omissions[DRAWN_OMISSIONS:])]
            kind += (
                f" (of {len(omissions)} events left out, the {DRAWN_OMISSIONS} that matter most)"
            )
        return plot_heat_map(cells, self.title(), base, ax, column_kind=kind)

    def _omissions_by_effect(self) -> list[str]:
        """First those that change the verdict or the leaders, then by how far the best value moves."""
        summary = self.summary
        rows = summary.assign(
            changes=~summary["same"], moves=(summary["log10_bf"] - summary["log10_bf"][0]).abs()
        )[summary["variant"].str.startswith(LEFT_OUT)]
        order = ["verdict_changes", "changes", "moves"]
        return list(rows.sort_values(order, ascending=False)["variant"])

    def heat_map_cells(self) -> pd.DataFrame:
        """The table, with each cell's `row` and `column` in the figure, and whether it `leads`."""
        table, plain = self.table, self.table[self.table["variant"] == UNCHANGED]
        labels = dict(zip(plain["model"], model_labels(plain), strict=True))
        leader = table["variant"].map(self.summary.set_index("variant")["leader"])
        rows = table["model"].map(labels).fillna(table["model"])
        return table.assign(row=rows, column=table["variant"], leads=table["model"] == leader)

    def title(self) -> str:
        """The title of its figure."""
        events = self.study.cases[0].events
        return f"{events.name}, {events.window}; {scoring(self.study)}"

    def sections(self) -> list[Section]:
        """The summary, and what it means."""
        return [self.section_for(self.summary)]

    def section_for(self, summary: pd.DataFrame) -> Section:
        """The text for a table like `summary`. A report gives one with other leads."""
        close = leaders(self._ranked_in(UNCHANGED).sort_values("log10_bf", ascending=False))
        tried = {*self.cells["variant"], *RULE_VARIANTS}
        unused = [name for name in self.variants if name in MODEL_VARIANTS and name not in tried]
        return sensitivity_section(
            self.study, self.evidences, summary, list(close["model"]), unused, self.reference
        )

    def is_whole(self) -> bool:
        """Whether its tables have the rows that its study calls for."""
        return has_rows_of(self.study.cases[:1], self.cells[self.cells["variant"] == UNCHANGED])

    def _run_again(self, threads: int | None) -> Self:
        return self.of(self.study, threads, self.variants, self.reference, self.detector_settings)

    @cached_property
    def _fields(self) -> dict[str, pd.DataFrame]:
        """Each variant's rows, with the rival's and those of the models that take part unchanged."""
        groups = dict(list(self.evidences.groupby("variant", sort=False)))
        for name in set(groups) & set(MODEL_VARIANTS):
            both = pd.concat([groups[name], groups[UNCHANGED]])
            groups[name] = both.drop_duplicates("model")
        return groups

    def _ranked_in(self, variant: str) -> pd.DataFrame:
        rows = self._fields[variant]
        listed_models = [model.name for model in self.study.cases[0].models]
        return rows[rows["model"].isin(listed_models) & ~never_triggers(rows)]

    def _summary_row(self, variant: str, usual: set[str]) -> dict[str, Any]:
        rows, everyone = self._ranked_in(variant), self._fields[variant]
        best, close = rows.loc[[rows["log10_bf"].idxmax()]], leaders(rows)
        usual = usual & set(everyone["model"])
        joins, leaves = set(close["model"]) - usual, usual - set(close["model"])
        moved = rows[rows["model"].isin(joins | leaves)]
        margin = (moved["log10_bf"] - best["log10_bf"].item() + DECISIVE).abs()
        borderline = (
            len(moved) > 0 and (margin < 2 * np.hypot(moved["error"], best["error"].item())).all()
        )
        ratio, rival = np.nan, self.study.likelihood and self.study.likelihood.rival
        if rival in set(everyone["model"]):
            ratio = pacing_row(self.study.cases[0], everyone).get("log10_ratio", np.nan)
        if self.reference is not None:
            best = against(best, everyone[everyone["model"] == self.reference], self.reference)
        return {
            "variant": variant,
            "leader": best["model"].item(),
            "log10_bf": best["log10_bf"].item(),
            "error": best["error"].item(),
            "converged": everyone["converged"].all(),
            "same": not (joins or leaves),
            "unforced_close": not close["forced"].all(),
            "joins": ", ".join(sorted(joins)),
            "leaves": ", ".join(sorted(leaves)),
            "borderline": borderline,
            "log10_ratio": ratio,
        }
