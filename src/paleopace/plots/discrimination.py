"""Which model wins on simulated events."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from paleopace.analyses.discrimination import WINDOW, Discrimination
from paleopace.plots.bayes_factors import plot_heat_map
from paleopace.plots.style import BAYES_FACTOR, literal, panels_or_new


def plot_discrimination(result: Discrimination, ax: Any = None) -> Any:
    """A confusion matrix or, for the paper's test, each window's Bayes factors. Boxes mark the truth."""
    windows = list(result.table.groupby(WINDOW, sort=False))
    size = 2.6 + 0.36 * len(result.study.cases[0].models)
    axes = panels_or_new(ax, 1, len(windows), size * len(windows) + 0.6, size - 0.8)[0]
    limit = result.table["log10_bf"].abs().max()
    for panel, ((young, old), rows) in zip(axes, windows, strict=True):
        if result.n:
            _plot_confusion(rows, panel)
        else:
            label = BAYES_FACTOR if panel is axes[-1] else None
            plot_heat_map(
                rows.assign(row=rows["model"], column=rows["true_model"]), panel, limit, label
            )
        for i in range(rows["model"].nunique()):
            panel.plot(
                i + np.array([-1, 1, 1, -1, -1]) / 2,
                i + np.array([-1, -1, 1, 1, -1]) / 2,
                "k",
                linewidth=1,
                scalex=False,
                scaley=False,
            )
        panel.set_xlabel("Winning model" if result.n else "True model")
        panel.set_ylabel("True model" if result.n else "Scored model")
        panel.set_title(
            f"{young:g}-{old:g} ka" + f", {result.n} sets each" * bool(result.n),
            loc="left",
            fontsize=10,
        )
    return axes if len(axes) > 1 else axes[0]


def _plot_confusion(rows: pd.DataFrame, ax: Axes) -> None:
    (y, names), (x, _) = pd.factorize(rows["true_model"]), pd.factorize(rows["model"])
    shares = np.zeros((len(names), len(names)))
    shares[y, x] = 100 * rows["wins"]
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    for i, j, converged in zip(y, x, rows["converged"], strict=True):
        colour = "white" if shares[i, j] > 55 else "black"
        ax.text(
            j,
            i,
            f"{shares[i, j]:.0f}{'?' * (not converged)}",
            color=colour,
            fontsize=8,
            ha="center",
            va="center",
        )
    labels = [literal(name) for name in names]
    ax.set_yticks(range(len(names)), labels, fontsize=8)
    ax.set_xticks(
        range(len(names)), labels, fontsize=8, rotation=40, ha="right", rotation_mode="anchor"
    )
    ax.figure.colorbar(image, ax=ax, label="Share of the true model's sets (%)", aspect=35)
