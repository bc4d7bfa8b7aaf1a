"""The paper's experiments, each a call of a general analysis."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from paleopace.analyses.comparison import Comparison
from paleopace.analyses.discrimination import Discrimination, discriminate
from paleopace.analyses.planning import plan
from paleopace.analyses.posterior import Posterior, posterior
from paleopace.analyses.sensitivity import Sensitivity, sensitivity
from paleopace.analyses.variants import MODEL_VARIANTS
from paleopace.core.spans import Span
from paleopace.inference.screening import rough_evidences
from paleopace.inference.study import CASE_COLUMNS, Case, Study, evidences
from paleopace.io.paper_sets import HYBRIDS, MAJOR, STACKS
from paleopace.models.selection import available_forcings

LATE, FROM_800, EARLY, WHOLE = Span(0, 1000), Span(0, 800), Span(1000, 2000), Span(0, 2000)
# Figure 7: the event sets and thresholds of each window.
GRID = {
    LATE: (STACKS + MAJOR, ("100kyr", "41kyr")),
    FROM_800: (STACKS + MAJOR, ("100kyr", "41kyr")),
    EARLY: (STACKS, ("41kyr",)),
    WHOLE: (STACKS + HYBRIDS, ("linear", "sigmoid", "41kyr")),
}
CLOSE, FINE_ERROR = 0.12, 0.004
CONTENDER = 0.6  # about five errors of a rough value
NAMED_IN_CLAIMS = ("Tilt/41kyr", "Tilt/100kyr", "PT/100kyr", "PT/linear", "PT/sigmoid")
# Figure 9: each block's event set and window, and the model that the paper favours there.
FAVOURED = (("ML", LATE, "PT/100kyr"), ("HA", EARLY, "Tilt/41kyr"), ("HAML", WHOLE, "PT/sigmoid"))
FREE_PHASE, WIDE_TRANSITION = {"phi": (-180, 180)}, {"t0": (300, 1250)}  # Figure 10


@dataclass(frozen=True)
class Experiments:
    grid: Comparison
    discrimination: Discrimination
    sensitivities: tuple[Sensitivity, ...]
    phase: Posterior
    transition: Posterior


def grid_study(suffix: str = "", **options: Any) -> Study:
    """Figure 7's cells. The suffix "-printed" chooses Table 1 as printed."""
    cases: list[Case] = []
    for window, (names, thresholds) in GRID.items():
        chosen = {
            "window": window,
            "forcings": available_forcings(window),
            "thresholds": thresholds,
        }
        sets = [name + suffix for name in names]
        study = plan(sets, {"likelihood": "paper"} | chosen | options, verdict=False)
        cases += study.cases
    return replace(study, cases=tuple(cases))


def run_grid(study: Study, threads: int | None) -> Comparison:
    """Figure 7. Where the lead is close, the contenders are run afresh to a smaller error."""
    cells = evidences(study.cases, study.settings, threads)
    best = cells.groupby(CASE_COLUMNS)["log10_bf"].transform("max")
    close = cells[cells["log10_bf"] > best - CLOSE]
    close = close[close.duplicated(CASE_COLUMNS, keep=False)]
    if len(close) and not study.settings.samples:
        fine = replace(study.settings, precision=FINE_ERROR, seed=study.settings.seed + 1)
        cells.update(_afresh(replace(study, settings=fine), close.index, threads))
    return Comparison(study, cells)


def screen_grid(study: Study, threads: int | None) -> Comparison:
    """Figure 7, in full where a claim may quote a cell, and roughly elsewhere."""
    cells = rough_evidences(study.cases, study.settings, threads)
    value, forcing = cells["log10_bf"], cells["model"].str.partition("/")[0]
    runner_up = cells.groupby(CASE_COLUMNS)["log10_bf"].transform(lambda x: x.nlargest(2).min())
    best_of_forcing = value.groupby([cells["young_ka"], cells["old_ka"], forcing]).transform("max")
    quoted = (
        cells["model"].isin(NAMED_IN_CLAIMS)
        | (value > runner_up - CONTENDER)
        | (forcing.isin(["Inclination", "GPI"]) & (value > best_of_forcing - CONTENDER))
    )
    cells.update(_afresh(study, cells.index[quoted], threads))
    return Comparison(study, cells)


def _afresh(study: Study, rows: pd.Index, threads: int | None) -> pd.DataFrame:
    cells = list(study.cells())
    cases = [Case(cells[row][0].events, (cells[row][1],)) for row in rows]
    return evidences(cases, study.settings, threads).set_index(rows)


def run_experiments(seed: int, threads: int | None) -> Experiments:
    """Figures 7 to 10, with the paper's likelihood."""
    common: dict[str, Any] = {"seed": seed, "threads": threads, "likelihood": "paper"}
    return Experiments(
        run_grid(grid_study(seed=seed), threads).checked(),
        discriminate(**common),
        tuple(
            sensitivity(
                name,
                window=window,
                forcings=available_forcings(window),
                thresholds=model.partition("/")[2],
                variants=MODEL_VARIANTS,
                **common,
            )
            for name, window, model in FAVOURED
        ),
        posterior("ML", "PT/100kyr", priors=FREE_PHASE, marginal="alpha,phi", **common),
        posterior("HAML", "PT/sigmoid", priors=WIDE_TRANSITION, marginal="t0,tau", **common),
    )


def run_with_pairs(seed: int, threads: int | None) -> Experiments:
    """What the claims need of those experiments, with the paired likelihood."""
    common: dict[str, Any] = {"seed": seed, "threads": threads, "likelihood": "paired"}
    lag_and_sign = []
    for name, window, model in FAVOURED:
        study = plan(name, {"window": window, "models": model, "seed": seed}, verdict=False)
        lag_and_sign.append(Sensitivity.of(study, threads, ["lag", "anti"]).checked())
    return Experiments(
        screen_grid(grid_study(seed=seed, likelihood="paired"), threads).checked(),
        discriminate(**common),
        tuple(lag_and_sign),
        posterior("ML", "PT/100kyr", priors=FREE_PHASE, **common),
        posterior("HAML", "PT/sigmoid", priors=WIDE_TRANSITION, **common),
    )
