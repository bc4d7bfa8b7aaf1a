"""A sensitivity analysis, in words."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from paleopace.core.display import Section
from paleopace.inference.ranking import DECISIVE, never_triggers
from paleopace.inference.study import Study
from paleopace.sentences.phrases import (
    closing_notes,
    convergence_notes,
    describe,
    factor,
    scoring,
    with_errors,
)


def sensitivity_section(
    study: Study,
    cells: pd.DataFrame,
    summary: pd.DataFrame,
    close: Sequence[str],
    unused: Sequence[str],
    reference: str | None,
) -> Section:
    """`close` are the leaders with no change, and `unused` the variants that applied to nothing."""
    case, others = study.cases[0], summary[1:]
    table = summary[["variant", "leader"]].copy()
    table[f"log10 BF against {reference or case.events.baseline}"] = with_errors(summary)
    if summary["log10_ratio"].notna().any():
        table["forced over unforced"] = summary["log10_ratio"].map(factor, "ignore").fillna("")
    table["within 10 times of it"] = ["the same" if same else "changes" for same in summary["same"]]

    lost = [row.variant for row in others.itertuples() if close[0] in row.leaves.split(", ")]
    fate = f"drops out of it under: {', '.join(lost)}" if lost else "is always in it"
    notes = [
        *convergence_notes(cells),
        *pacing_notes(summary),
        f"With no change, the set of models within a factor of 10 of the leader is: {', '.join(close)}.",
        f"That set is the same in {others['same'].sum()} of {len(others)} variants. {close[0]} {fate}.",
        *_changes(others[~others["same"]]),
    ]
    if case.events.is_record:
        notes.append(
            "Another bin, window or prior of the noise changes the baseline too, so compare the"
            " models' order and the lead between variants, not their Bayes factors."
        )
    if "rough" in cells and cells["rough"].any():
        notes.append(
            "Models that are far behind have rough values under the variants, with errors of up to"
            f" {cells['error'][cells['rough']].max():.2f}. They cannot change this summary."
        )
    if unused:
        notes.append(f"These apply to no model with these priors: {', '.join(unused)}.")
    silent = cells["model"][never_triggers(cells)].unique()
    if len(silent):
        notes.append(f"Left out where no draw ever triggers: {', '.join(silent)}.")
    title = f"Sensitivity on {describe(case.events)}; {scoring(study)}"
    return Section(title, table, notes + closing_notes(case))


def pacing_notes(summary: pd.DataFrame) -> list[str]:
    """Under which variants the forced models' lead crosses the factor of 10."""
    if pd.isna(summary["log10_ratio"].iloc[0]):
        names = ", ".join(summary["variant"][summary["unforced_close"]])
        if not names:
            return []
        return [f"An unforced model is within a factor of 10 of the leader under: {names}."]
    leads = summary["log10_ratio"].iloc[0] >= DECISIVE
    flips = ", ".join(summary["variant"][summary["verdict_changes"]])
    if not flips:
        return [
            f"The forced models lead the unforced by 10 or more in {'every' if leads else 'no'} variant."
        ]
    if leads:
        return [
            f"The forced models' lead falls below 10, so that pacing is not established, under: {flips}."
        ]
    return [f"The forced models do not lead the unforced by 10, except under: {flips}."]


def _changes(rows: pd.DataFrame) -> list[str]:
    """Who comes and goes. Variants with the same effect share a sentence."""
    variants: dict[str, list[str]] = {}
    for row in rows.itertuples():
        variants.setdefault(_change(row), []).append(row.variant)
    return [f"Under {', '.join(names)}: {change}." for change, names in variants.items()]


def _change(row: Any) -> str:
    moves = (("gains", row.joins), ("loses", row.leaves))
    text = "it " + "; and ".join(f"{verb} {names}" for verb, names in moves if names)
    return f"{text} (borderline)" if row.borderline else text
