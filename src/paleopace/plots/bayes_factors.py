"""Bayes factors as a ranking or as a heat map."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm

from paleopace.analyses.comparison import Comparison
from paleopace.analyses.phrases import model_labels
from paleopace.analyses.sensitivity import Sensitivity
from paleopace.analyses.verdict import DECISIVE
from paleopace.plots.style import BAYES_FACTOR, BLUE, GREY, LIGHT, ORANGE, axes_or_new, literal


def plot_comparison(result: Comparison, ax: Axes | None = None) -> Axes:
    """A ranking for one event set, and a heat map for several."""
    table, cases = result.table, result.study.cases
    label = bayes_factor_label(result.reference)
    if len(cases) == 1:
        ax = plot_ranking(table, ax, label)
        ax.set_title(literal(f"{cases[0].events.name}, {cases[0].events.window}"), loc="left")
        return ax
    cells = result.cells[["events", "young_ka", "old_ka", "model"]].merge(table)
    windows = cells["young_ka"].map("{:g}".format) + "-" + cells["old_ka"].map("{:g} ka".format)
    one_window = windows.nunique() == 1
    columns = cells["events"] if one_window else cells["events"] + ", " + windows
    ax = plot_heat_map(cells.assign(row=model_labels(cells), column=columns), ax, label=label)
    ax.set_xlabel(f"Event set, {windows[0]}" if one_window else "Event set")
    return ax


def plot_sensitivity(
    result: Sensitivity,
    ax: Axes | None = None,
    limit: float | None = None,
    label: str | None = BAYES_FACTOR,
) -> Axes:
    """Models against variants. Each leader is bold; a blank cell is a variant that does not apply."""
    table, events = result.table, result.study.cases[0].events
    plain = table[table["variant"] == "none"]
    labels = dict(zip(plain["model"], model_labels(plain), strict=True))
    rows = table["model"].map(labels).fillna(table["model"])
    leads = table["model"] == table["variant"].map(result.summary.set_index("variant")["leader"])
    cells = table.assign(row=rows, column=table["variant"], leads=leads)
    ax = plot_heat_map(cells, ax, limit, label)
    ax.set_title(literal(f"{events.name}, {events.window}"), loc="left", fontsize=10)
    return ax


def bayes_factor_label(reference: str | None) -> str:
    return (
        BAYES_FACTOR.replace("the uniform model", literal(reference)) if reference else BAYES_FACTOR
    )


def plot_ranking(ranked: pd.DataFrame, ax: Axes | None = None, label: str = BAYES_FACTOR) -> Axes:
    """One bar for each model, best at the top."""
    ax = axes_or_new(ax, 6.5, 1.7 + 0.22 * len(ranked))
    place, best = np.arange(len(ranked)), ranked["log10_bf"].max()
    if len(ranked):
        ax.axvspan(best - DECISIVE, best, color=LIGHT, label="within 10 times of the best")
    for forced, colour, kind in ((True, BLUE, "forced"), (False, ORANGE, "unforced")):
        if (rows := (ranked["forced"] == forced).to_numpy()).any():
            values, errors = ranked["log10_bf"][rows], ranked["error"][rows]
            ax.barh(place[rows], values, 0.7, xerr=errors, color=colour, label=kind)
    ax.axvline(0, color=GREY, linewidth=0.8)
    labels = model_labels(ranked) + np.where(ranked["converged"], "", " (not converged)")
    ax.set_yticks(place, map(literal, labels), fontsize=9)
    ax.set_ylim(len(ranked) + 1.2, -0.7)
    ax.use_sticky_edges = False
    ax.set_xlabel(label + "\n* changed priors" * any(ranked["changed"]))
    if len(ranked):
        ax.legend(loc="lower center", ncols=3, fontsize=8, framealpha=1, borderaxespad=0.2)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plot_heat_map(
    cells: pd.DataFrame,
    ax: Axes | None = None,
    limit: float | None = None,
    label: str | None = BAYES_FACTOR,
) -> Axes:
    """The `log10_bf` of cells with a `row` and a `column`, in order of appearance.

    Each column's best is bold, or else the cells that `leads` marks. A value that did not converge
    has a question mark. Without a `label` there is no colour bar.
    """
    (y, rows), (x, columns) = pd.factorize(cells["row"]), pd.factorize(cells["column"])
    width, height = min(3.4 + 0.38 * len(columns), 30), 1.6 + 0.22 * len(rows)
    ax = axes_or_new(ax, width, max(height, 4))
    values = np.full((len(rows), len(columns)), np.nan)
    values[y, x] = cells["log10_bf"]
    limit = limit or np.nanmax(np.abs(values), initial=DECISIVE)
    image = ax.imshow(values, cmap="RdBu_r", norm=CenteredNorm(0, limit), aspect="auto")
    labelled = len(columns) <= 70  # more cannot be read
    leads = cells.get("leads", values[y, x] == np.nanmax(values, axis=0)[x])
    for i, j, converged, bold in zip(y, x, cells["converged"], leads, strict=True):
        if labelled or not converged:
            ax.text(
                j,
                i,
                f"{values[i, j]:z.1f}".replace("-", "\N{MINUS SIGN}") * labelled
                + "?" * (not converged),
                color="white" if abs(values[i, j]) > 0.6 * limit else "black",
                fontweight="bold" if bold else "normal",
                fontsize=8,
                ha="center",
                va="center_baseline",
                in_layout=False,
            )
    ax.set_yticks(range(len(rows)), map(literal, rows), fontsize=8)
    if labelled:
        slant: dict[str, Any] = (
            {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
            if max(map(len, columns)) > 4
            else {}
        )
        ax.set_xticks(range(len(columns)), map(literal, columns), fontsize=8, **slant)
    ax.tick_params(length=0)
    if label:
        ax.figure.colorbar(image, ax=ax, label=label, aspect=35)
    return ax
