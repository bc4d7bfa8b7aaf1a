"""Bayes factors as a ranking or as a heat map."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm

from paleopace.analyses.comparison import Comparison, model_labels
from paleopace.analyses.verdict import DECISIVE
from paleopace.plots.style import BAYES_FACTOR, BLUE, GREY, LIGHT, ORANGE, axes_or_new, literal


def plot_comparison(result: Comparison, ax: Axes | None = None) -> Axes:
    """A ranking for one event set, and a heat map for several."""
    table, cases = result.table, result.study.cases
    if len(cases) == 1:
        ax = plot_ranking(table, ax)
        ax.set_title(literal(f"{cases[0].events.name}, {cases[0].events.window}"), loc="left")
        return ax
    cells = result.cells.merge(table[["events", "young_ka", "old_ka", "model"]])
    windows = cells["young_ka"].map("{:g}".format) + "-" + cells["old_ka"].map("{:g} ka".format)
    one_window = windows.nunique() == 1
    columns = cells["events"] if one_window else cells["events"] + ", " + windows
    ax = plot_heat_map(cells.assign(row=model_labels(cells), column=columns), ax)
    ax.set_xlabel(f"Event set, {windows[0]}" if one_window else "Event set")
    return ax


def plot_ranking(ranked: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """One bar for each model, best at the top."""
    ax = axes_or_new(ax, 6.5, 1.7 + 0.22 * len(ranked))
    place, best = np.arange(len(ranked)), ranked["log10_bf"].max()
    if len(ranked):
        ax.axvspan(best - DECISIVE, best, color=LIGHT, label="within 10 times of the best")
    for forced, colour, label in ((True, BLUE, "forced"), (False, ORANGE, "unforced")):
        if (rows := (ranked["forced"] == forced).to_numpy()).any():
            values, errors = ranked["log10_bf"][rows], ranked["error"][rows]
            ax.barh(place[rows], values, 0.7, xerr=errors, color=colour, label=label)
    ax.axvline(0, color=GREY, linewidth=0.8)
    labels = model_labels(ranked) + np.where(ranked["converged"], "", " (not converged)")
    ax.set_yticks(place, map(literal, labels), fontsize=9)
    ax.set_ylim(len(ranked) + 1.2, -0.7)
    ax.use_sticky_edges = False
    ax.set_xlabel(BAYES_FACTOR + "\n* changed priors" * any(ranked["changed"]))
    if len(ranked):
        ax.legend(loc="lower center", ncols=3, fontsize=8, framealpha=1, borderaxespad=0.2)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plot_heat_map(
    cells: pd.DataFrame, ax: Axes | None = None, limit: float | None = None, colour_bar: bool = True
) -> Axes:
    """The `log10_bf` of cells with a `row` and a `column`, in order of appearance.

    Each column's best is bold, and a value that did not converge has a question mark.
    """
    (y, rows), (x, columns) = pd.factorize(cells["row"]), pd.factorize(cells["column"])
    width, height = min(3.2 + 0.5 * len(columns), 30), 1.6 + 0.22 * len(rows)
    ax = axes_or_new(ax, width, max(height, 4))
    values = np.full((len(rows), len(columns)), np.nan)
    values[y, x] = cells["log10_bf"]
    limit = limit or max(np.nanmax(np.abs(values)), DECISIVE)
    image = ax.imshow(values, cmap="RdBu_r", norm=CenteredNorm(0, limit), aspect="auto")
    labelled = len(columns) <= 50  # more cannot be read
    for i, j, converged in zip(y, x, cells["converged"], strict=True):
        if labelled or not converged:
            ax.text(
                j,
                i,
                f"{values[i, j]:z.1f}".replace("-", "\N{MINUS SIGN}") * labelled
                + "?" * (not converged),
                color="white" if abs(values[i, j]) > 0.6 * limit else "black",
                fontweight="bold" if values[i, j] == np.nanmax(values[:, j]) else "normal",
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
    if colour_bar:
        ax.figure.colorbar(image, ax=ax, label=BAYES_FACTOR, aspect=35)
    return ax
