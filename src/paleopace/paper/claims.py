"""The paper's conclusions, each judged from a run.

A claim is a set of log10 ratios, and is as good as the worst. One that something is better holds if
each ratio is over 10, and holds weakly if each is over 1. One that something is not needed holds if
adding it gains nothing, and holds weakly if it gains less than a factor of 10.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from paleopace.analyses.comparison import Comparison
from paleopace.core.spans import Span
from paleopace.core.spelling import command
from paleopace.inference.ranking import DECISIVE
from paleopace.io.paper_sets import HYBRIDS, MAJOR, PRINTED, STACKS
from paleopace.paper.experiments import EARLY, FAVOURED, FROM_800, GRID, LATE, WHOLE, Experiments
from paleopace.sentences.phrases import factor

Claim = dict[str, object]
HOLDS, WEAKLY, FAILS, UNTESTED = "holds", "holds weakly", "does not hold", "not evaluated"
NOISE = 0.05  # about two Monte Carlo errors of a ratio, at the default precision


def judged(
    claim: str, measure: str, ratios: Mapping[str, float], converged: bool, needless: bool = False
) -> Claim:
    margin = DECISIVE - max(ratios.values()) if needless else min(ratios.values())
    outcome = HOLDS if margin > DECISIVE else WEAKLY if margin > 0 else FAILS
    numbers = "; ".join(f"{name}: {factor(value)}" for name, value in ratios.items())
    if min(abs(margin), abs(margin - DECISIVE)) < NOISE:
        numbers += ". Close to another outcome"
    return {
        "claim": claim,
        "outcome": outcome,
        "measure": measure,
        "numbers": numbers,
        "converged": converged,
    }


def all_claims(run: Experiments, with_pairs: Experiments) -> pd.DataFrame:
    """Each claim under the paper's likelihood, and beside that under the paired one."""
    paper, paired = (
        pd.DataFrame([*grid_claims(each.grid), *_other_claims(each)]) for each in (run, with_pairs)
    )
    return paper.join(paired[["outcome", "numbers", "converged"]].add_prefix("paired_"))


def grid_claims(grid: Comparison) -> Iterator[Claim]:
    """The claims that rest on Figure 7."""
    cells = grid.cells.assign(events=grid.cells["events"].str.removesuffix(PRINTED))
    values = cells.set_index(["young_ka", "old_ka", "events", "model"])["log10_bf"].sort_index()
    converged = bool(cells["converged"].all())

    def lead(
        model: str, window: Span, sets: Sequence[str], rivals: Sequence[str] = ()
    ) -> dict[str, float]:
        """Over the best of the rivals, or of all other models."""
        ratios = {}
        for name in sets:
            row = values.loc[(*window, name)]
            others = row[list(rivals)] if rivals else row.drop(model)
            ratios[f"{name} ({others.idxmax()})"] = row[model] - others.max()
        return ratios

    tilts = ("Tilt/100kyr", "Tilt/41kyr")
    for claim, model, window, sets, rivals in (
        ("Tilt leads the early Pleistocene", "Tilt/41kyr", EARLY, STACKS, ()),
        ("PT leads the major terminations", "PT/100kyr", LATE, MAJOR, ()),
        ("PT beats tilt alone on them", "PT/100kyr", LATE, MAJOR, tilts),
        ("PT leads them from 800 ka too", "PT/100kyr", FROM_800, MAJOR, ()),
        ("PT beats tilt alone from 800 ka too", "PT/100kyr", FROM_800, MAJOR, tilts),
        ("PT with a sigmoid leads the hybrid sets", "PT/sigmoid", WHOLE, HYBRIDS, ()),
        (
            "The sigmoid beats the linear trend on them",
            "PT/sigmoid",
            WHOLE,
            HYBRIDS,
            ("PT/linear",),
        ),
    ):
        measure = f"{model} over {' or '.join(rivals) or 'the best other model'}, {window}"
        yield judged(claim, measure, lead(model, window, sets, rivals), converged)

    for window in (LATE, WHOLE):
        yield judged(
            f"Tilt alone suffices for major and minor terminations, {window}",
            "The best other model over Tilt/41kyr",
            {name: -ratio for name, ratio in lead("Tilt/41kyr", window, STACKS).items()},
            converged,
            needless=True,
        )

    gains = {}
    included = grid.inclusion[grid.inclusion["element"] == "eccentricity"]
    for (young, old), rows in included.groupby(["young_ka", "old_ka"], sort=False):
        pooled = rows[
            rows["threshold"] == ("pooled" if len(GRID[Span(young, old)][1]) > 1 else "41kyr")
        ]
        most = pooled.loc[pooled["log10_bf"].idxmax()]
        gains[f"{Span(young, old)} ({most['events']})"] = most["log10_bf"]
    measure = (
        "The evidence for including it, pooled over thresholds, on the set where that is highest"
    )
    yield judged("Eccentricity adds nothing", measure, gains, converged, needless=True)

    for forcing in ("Inclination", "GPI"):
        claim = f"{forcing} is below the uniform model"
        measure = f"Uniform over {forcing}, in its best cell of each window"
        rows = cells[cells["model"].str.startswith(f"{forcing}/")]
        best = rows.loc[rows.groupby(["young_ka", "old_ka"], sort=False)["log10_bf"].idxmax()]
        ratios = {
            f"{Span(row.young_ka, row.old_ka)} ({row.events})": -row.log10_bf
            for row in best.itertuples()
        }
        if ratios:
            yield judged(claim, measure, ratios, converged)
        else:
            yield {
                "claim": claim,
                "outcome": UNTESTED,
                "measure": measure,
                "numbers": f"Run {command('fetch')}",
                "converged": True,
            }


def _other_claims(run: Experiments) -> Iterator[Claim]:
    gains: dict[str, dict[str, float]] = {"lag": {}, "anti": {}}
    for (name, _, model), result in zip(FAVOURED, run.sensitivities, strict=True):
        values = result.table[result.table["model"] == model].set_index("variant")["log10_bf"]
        gains["lag"][f"{model} on {name}"] = values["lag"] - values["none"]
        gains["anti"][f"{model} on {name}"] = values["none"] - values["anti"]
    converged = all(result.table["converged"].all() for result in run.sensitivities)
    yield judged(
        "No lag is needed", "With free lags over without", gains["lag"], converged, needless=True
    )
    yield judged(
        "Reversing the forcing's sign is worse",
        "The usual sign over the reversed",
        gains["anti"],
        converged,
    )

    for claim, fitted, name, low, high in (
        ("The precession phase lies within 50 degrees of zero", run.phase, "phi", -50, 50),
        ("The transition is near 715 ka", run.transition, "t0", 615, 815),
        ("The transition lasts about 220 kyr", run.transition, "duration", 110, 440),
    ):
        inside = int(fitted.draws[name].between(low, high).sum())
        odds = math.log10((inside + 1) / (len(fitted.draws) - inside + 1))
        summary = "median {median:.0f}, 5-95% {q05:.0f} to {q95:.0f}".format(
            **fitted.table.set_index("parameter").loc[name]
        )
        measure = f"The posterior odds that {name} lies in {low} to {high}"
        yield judged(
            claim, measure, {f"odds ({summary})": odds}, bool(fitted.table["converged"].all())
        )

    table, margins = run.discrimination.table, {}
    for truth, rows in table.groupby("true_model", sort=False):
        values = rows.set_index("model")["log10_bf"]
        margins[str(truth)] = values[truth] - values.drop(truth).max()
    measure = "The true model over the best other, on the events simulated from it"
    wins = sum(margin > 0 for margin in margins.values())
    converged = bool(table["converged"].all())
    picked = judged("The true model is picked out of simulated data", measure, margins, converged)
    yield picked | {"numbers": f"It wins on {wins} of {len(margins)}. {picked['numbers']}"}
