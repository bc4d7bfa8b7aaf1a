"""The paper's ten figures and two tables, from our own results."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from paleopace.io.paper_sets import HYBRIDS, MAJOR, PRINTED, STACKS, paper_events
from paleopace.paper import illustrations
from paleopace.paper.experiments import EARLY, FROM_800, LATE, WHOLE, Experiments
from paleopace.paper.illustrations import Drawn
from paleopace.plots.heat_map import colour_limit, plot_heat_map
from paleopace.plots.printing import PAGE, PAGE_HEIGHT
from paleopace.plots.style import bayes_factor_label, colour_bar, new_figure, panels_or_new
from paleopace.sentences.models import model_row
from paleopace.sentences.phrases import scoring


def figures(run: Experiments) -> Iterator[tuple[Drawn, str]]:
    """Each figure's axes, numbers and caption, drawn as it is asked for."""
    yield (
        illustrations.climate_and_orbit(),
        "The LR04 stack, below insolation, obliquity and eccentricity.",
    )
    yield (
        illustrations.records_and_events(),
        "The five standardised stacks and their terminations, with one-sigma age errors.",
    )
    yield (
        illustrations.forcings(),
        "The single forcings, standardised. A peak favours a termination.",
    )
    yield illustrations.thresholds(), "Examples of the background thresholds."
    yield (
        illustrations.pacing(),
        "A run of PT/100kyr with alpha = 0.5, h0 = 90, v0 = 25 and a = 25.",
    )
    yield (
        illustrations.likelihood(),
        "An event's likelihood is the integral of the product of these two densities.",
    )
    yield _grid(run), "Bayes factors of every model on every event set. Each column's best is bold."
    yield (
        (run.discrimination.plot(), run.discrimination.table),
        "Bayes factors on events simulated from each model. Boxes mark the true one.",
    )
    yield (
        _sensitivities(run),
        "Bayes factors with other priors. A grey cell is a variant that does not apply.",
    )
    yield (
        _marginals(run),
        "The marginal likelihood over two parameters, with phi free (left) and t0 from 300 ka (right).",
    )


def table_1() -> pd.DataFrame:
    """The events, corrected and as printed, each youngest first."""
    return pd.concat(
        pd.DataFrame(
            {"set": name, "age_ka": events.age, "sigma_kyr": events.sigma}
            | {"printed_age_ka": printed.age, "printed_sigma_kyr": printed.sigma}
        )
        for name in STACKS + MAJOR + HYBRIDS
        for events, printed in [(paper_events(name), paper_events(name + PRINTED))]
    )


def table_2(run: Experiments) -> pd.DataFrame:
    """The forcings, with the priors of their 100 kyr models."""
    models = {each.name: each.model for _, each in run.grid.study.cells()}
    rows = pd.DataFrame(model_row(model) for model in models.values() if model.family == "100kyr")
    return rows[["model", "equation", "priors"]]


def _grid(run: Experiments) -> Drawn:
    panels = new_figure(PAGE, PAGE_HEIGHT).subplot_mosaic("AB;AD;CD", height_ratios=[10, 11, 21])
    cells, limit = run.grid.cells, colour_limit(run.grid.cells["log10_bf"])
    for letter, window in zip("ABCD", (LATE, EARLY, FROM_800, WHOLE), strict=True):
        rows = cells[(cells["young_ka"] == window.young) & (cells["old_ka"] == window.old)]
        ax = panels[letter]
        title = f"({letter.lower()}) {window}; {scoring(run.grid.study)}"
        shown = rows.assign(row=rows["model"], column=rows["events"])
        plot_heat_map(shown, title, None, ax, limit, with_colour_bar=False)
        thresholds = pd.Series(rows["model"].unique()).str.partition("/")[2]
        for row in thresholds.index[thresholds != thresholds.shift()][1:]:
            ax.axhline(row - 0.5, color="black", linewidth=0.8)
        if window != EARLY:  # the sets to the right leave out the late minor terminations
            ax.axvline(len(STACKS) - 0.5, color="black", linewidth=0.8, linestyle="--")
    return _with_colour_bar(list(panels.values())), run.grid.table


def _sensitivities(run: Experiments) -> Drawn:
    axes = panels_or_new(None, len(run.sensitivities), 1, PAGE, PAGE_HEIGHT)[:, 0]
    table = pd.concat([result.table for result in run.sensitivities])
    for ax, result in zip(axes, run.sensitivities, strict=True):
        limit = colour_limit(table["log10_bf"])
        plot_heat_map(
            result.heat_map_cells(), result.title(), None, ax, limit, with_colour_bar=False
        )
    return _with_colour_bar(list(axes)), table


def _marginals(run: Experiments) -> Drawn:
    axes, tables = panels_or_new(None, 1, 2, PAGE, 3.2)[0], []
    for ax, result in zip(axes, (run.phase, run.transition), strict=True):
        result.plot_marginal(ax)
        x, y = result.marginal_over or ()
        table = result.marginal.set_axis(
            ["x_low", "x_high", "y_low", "y_high", *result.marginal.columns[4:]], axis=1
        )
        tables.append(
            pd.DataFrame(
                {
                    "events": result.study.cases[0].events.name,
                    "model": result.model.name,
                    "x": x,
                    "y": y,
                },
                table.index,
            ).join(result.labelled(table))
        )
    return axes, pd.concat(tables)


def _with_colour_bar(axes: list[Any]) -> list[Any]:
    below = {"location": "bottom", "shrink": 0.5, "fraction": 0.02, "extend": "min"}
    colour_bar(axes[0].images[0], axes, bayes_factor_label(), **below)
    return axes
