"""From a posterior's tables to its figures."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from paleopace.analyses.record_posterior import standardised_inputs
from paleopace.core.arrays import Floats
from paleopace.core.errors import InputError
from paleopace.core.spelling import option
from paleopace.data.binned import BinnedRecord
from paleopace.data.events import Events
from paleopace.inference.candidate import Candidate
from paleopace.inference.study import Study
from paleopace.models.base import Model
from paleopace.parameters.priors import Prior


def corner(
    candidate: Candidate, draws: pd.DataFrame, parameters: pd.DataFrame, title: str, ax: Any
) -> Any:
    from paleopace.plots.posterior import plot_corner

    labels = axis_labels(candidate, candidate.free)
    edges = {
        label: bin_edges(candidate.parameters[name].prior, draws[name])
        for name, label in labels.items()
    }
    summary = parameters.set_index("parameter").rename(index=labels)
    return plot_corner(draws.rename(columns=labels), summary, edges, title, ax)


def record_fit(model: Model, record: BinnedRecord, fit: pd.DataFrame, title: str, ax: Any) -> Any:
    from paleopace.plots.record_fit import plot_record_fit

    return plot_record_fit(
        fit,
        standardised_inputs(model, record.window),
        window=record.window,
        bin=record.bin,
        variable=record.variable,
        direction=record.direction,
        title=title,
        ax=ax,
    )


def events_fit(events: Events, tables: Sequence[pd.DataFrame], title: str, ax: Any) -> Any:
    from paleopace.plots.runs import plot_fit

    runs, density, fit, skipped = tables
    return plot_fit(runs, density, fit, skipped, events.window, events.gaps, title, ax)


def marginal_map(
    study: Study, cells: pd.DataFrame, over: Sequence[str] | None, title: str, ax: Any
) -> Any:
    from paleopace.plots.posterior import plot_marginal

    if over is None:
        raise InputError(
            f"Choose the map's two parameters first, as with {option('marginal', 't0,tau')}."
        )
    [case] = study.cases
    labels = axis_labels(case.candidates[0], over)
    return plot_marginal(cells, labels, title, ax, case.events.baseline)


def axis_labels(candidate: Candidate, names: Iterable[str]) -> dict[str, str]:
    units = {name: candidate.parameters[name].unit for name in names}
    return {name: f"{name} ({unit})" if unit else name for name, unit in units.items()}


def bin_edges(prior: Prior, values: pd.Series) -> Floats:
    """Over the prior's range, or the draws' where that is infinite. A discrete value has one bin."""
    support = prior.support()
    if support is None:
        low = prior.low if np.isfinite(prior.low) else values.min()
        return np.linspace(low, prior.high if np.isfinite(prior.high) else values.max(), 25)
    points = support[0]
    margin = np.diff(points).min() / 2
    return np.concatenate(
        [[points[0] - margin], (points[1:] + points[:-1]) / 2, [points[-1] + margin]]
    )
