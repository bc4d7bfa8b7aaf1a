"""A posterior's corner plot, and its marginal likelihood map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import MaxNLocator

from paleopace.analyses.posterior import Posterior, shown_parameters
from paleopace.models.priors import Uniform, WholeNumbers
from paleopace.plots.style import BLUE, GREY, axes_or_new, literal, panels_or_new

UNITS = {"t0": "ka", "phi": "deg", "tau": "kyr", "lag": "kyr", "p": "per kyr"}
BINS = 24


def parameter_label(name: str) -> str:
    unit = UNITS.get(name.split("_")[0])
    return literal(f"{name} ({unit})" if unit else name)


def plot_corner(result: Posterior, ax: Any = None) -> Any:
    """Each parameter's histogram over its prior's range, and each pair's density below."""
    names, summary = shown_parameters(result.model), result.table.set_index("parameter")
    size = 1.5 + 1.15 * max(len(names), 2)
    axes = panels_or_new(ax, len(names), len(names), size, size)
    edges = {name: _edges(result.model.priors[name]) for name in names}
    for (i, j), panel in np.ndenumerate(axes):
        x, y = names[j], names[i]
        if j > i:
            panel.set_visible(False)
            continue
        if i == j:
            panel.stairs(
                np.histogram(result.draws[x], edges[x])[0], edges[x], fill=True, color=BLUE
            )
            for column, style in (("q05", ":"), ("median", "-"), ("q95", ":")):
                panel.axvline(summary[column][x], color="black", linestyle=style, linewidth=0.9)
            panel.set_yticks([])
            panel.spines[["top", "right", "left"]].set_visible(False)
        else:
            panel.hist2d(
                result.draws[x],
                result.draws[y],
                [edges[x], edges[y]],
                cmap="Blues",
                rasterized=True,
            )
            panel.yaxis.set_major_locator(MaxNLocator(3, prune="both"))
            panel.set_ylabel(parameter_label(y) if j == 0 else "")
        panel.set_xlim(edges[x][0], edges[x][-1])
        panel.xaxis.set_major_locator(MaxNLocator(3, prune="both"))
        panel.set_xlabel(parameter_label(x) if i == len(names) - 1 else "")
        panel.tick_params(labelsize=8, labelleft=j == 0, labelbottom=i == len(names) - 1)
    if ax is None:
        events = result.study.cases[0].events
        state = "" if result.evidence["converged"].all() else " (not converged)"
        title = f"{result.model.name} on {events.name}{state}\nlines: median and 5-95%"
        axes[0, 0].figure.suptitle(literal(title), fontsize=10)
    return axes


def plot_marginal(result: Posterior, ax: Axes | None = None) -> Axes:
    """The best cell has a cross, and one that did not converge a question mark."""
    assert result.marginal_over is not None
    ax, cells = axes_or_new(ax, 6, 4.6), result.marginal
    edges, places = [], []
    for name in result.marginal_over:
        low, high = cells[f"{name}_low"], cells[f"{name}_high"]
        margin = 0.5 * (low == high).all()  # whole numbers
        edges.append(np.append(np.unique(low) - margin, high.max() + margin))
        places.append(np.searchsorted(np.unique(low), low))
    values = np.full((len(edges[1]) - 1, len(edges[0]) - 1), np.nan)
    values[places[1], places[0]] = cells["log10_bf"]
    mesh = ax.pcolormesh(*edges, values, cmap="RdBu_r", norm=CenteredNorm(0), rasterized=True)
    x, y = (
        (edge[:-1] + np.diff(edge) / 2)[place] for edge, place in zip(edges, places, strict=True)
    )
    best = cells["log10_bf"].argmax()
    if min(values.shape) > 2 and np.nanmin(values) < np.nanmax(values) - 1:
        centres = (edge[:-1] + np.diff(edge) / 2 for edge in edges)
        ax.contour(
            *centres,
            values,
            [np.nanmax(values) - 1],
            colors="black",
            linewidths=0.7,
            linestyles="solid",
        )
    ax.plot(
        x[best], y[best], "X", color="white", markeredgecolor="black", markersize=9, clip_on=False
    )
    failed = ~cells["converged"].to_numpy()
    ax.plot(x[failed], y[failed], marker="$?$", linestyle="", color=GREY, markersize=5)
    ax.set_xlabel(parameter_label(result.marginal_over[0]))
    ax.set_ylabel(parameter_label(result.marginal_over[1]))
    events = result.study.cases[0].events
    title = f"{result.model.name} on {events.name}\ncross: best cell; line: a tenth of it"
    ax.set_title(literal(title), loc="left", fontsize=9)
    ax.figure.colorbar(mesh, ax=ax, label="log$_{10}$ marginal likelihood over uniform")
    return ax


def _edges(prior: Uniform) -> Any:
    if isinstance(prior, WholeNumbers):
        return np.arange(prior.low - 0.5, prior.high + 1)
    return np.linspace(prior.low, prior.high, BINS + 1)
