"""Ice volume through time: a simulation, and a posterior's fit."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from paleopace.analyses.posterior import Posterior
from paleopace.analyses.simulation import Simulation
from paleopace.plots.style import (
    BLUE,
    GREY,
    LIGHT,
    ORANGE,
    RED,
    SKY,
    age_axis,
    axes_or_new,
    legend_above,
    literal,
    panels_or_new,
)


def plot_simulation(result: Simulation, ax: Axes | None = None) -> Axes:
    ax = axes_or_new(ax, 8, 3.2)
    _draw_run(ax, result.table)
    age_axis(ax, *result.window)
    ax.set_title(literal(result.model), loc="left", fontsize=10)
    legend_above(ax)
    return ax


def plot_fit(result: Posterior, ax: Any = None) -> Any:
    """Above, the best runs. Below, the predicted density of terminations and the events."""
    axes = panels_or_new(ax, 2, 1, 9, 5.4, sharex=True)[:, 0]
    (top, bottom), events = axes, result.study.cases[0].events
    runs = [run for _, run in result.runs.groupby("run")]
    for i, run in enumerate(runs[1:] if "volume" in result.runs else []):
        top.plot(
            run["age_ka"], run["volume"], color=SKY, linewidth=0.6, label=None if i else "next best"
        )
    _draw_run(top, runs[0])
    state = "" if result.evidence["converged"].all() else " (not converged)"
    top.set_title(
        literal(f"{result.model.name} on {events.name}{state}"), loc="left", fontsize=10, pad=18
    )

    density = result.density
    bottom.fill_between(
        density["age_ka"], density["density"], color=BLUE, linewidth=0, label="predicted"
    )
    level, explained = 1.12 * density["density"].max(), result.events["explained"]
    for rows, label, style in (
        (result.events[explained], "event, explained", {"marker": "o", "color": "black"}),
        (result.events[~explained], "event, missed", {"marker": "X", "color": RED}),
    ):
        if len(rows):
            bottom.errorbar(
                rows["age_ka"],
                [level] * len(rows),
                xerr=rows["sigma_kyr"],
                linestyle="",
                markersize=5,
                label=label,
                **style,
            )
    bottom.set_ylim(0, 1.1 * level)
    bottom.set_ylabel("Density of terminations\n(per kyr)")
    for panel in axes:
        panel.vlines(
            events.age,
            0,
            1,
            transform=panel.get_xaxis_transform(),
            color=GREY,
            linewidth=0.5,
            linestyle=":",
        )
        for i, gap in enumerate(events.gaps):
            panel.axvspan(
                *gap, color=LIGHT, zorder=0, label="gap" if i == 0 and panel is bottom else None
            )
        age_axis(panel, *events.window)
        legend_above(panel)
    top.set_xlabel("")
    return axes


def _draw_run(ax: Axes, run: pd.DataFrame) -> None:
    if "threshold" in run:
        ax.plot(run["age_ka"], run["threshold"], color=ORANGE, linewidth=0.8, label="threshold")
    if "volume" in run:
        ax.plot(run["age_ka"], run["volume"], color=BLUE, linewidth=1.3, label="ice volume")
    triggers = run[run["triggered"]]
    height = triggers["volume"] if "volume" in run else [1] * len(triggers)
    ax.plot(triggers["age_ka"], height, "v", color="black", markersize=4, label="trigger")
    if "volume" in run:
        ax.set_ylabel("Ice volume (model units)")
    else:
        ax.set_yticks([])
