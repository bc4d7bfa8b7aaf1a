"""A posterior's draws, and how their runs fit the events or the record."""

import numpy as np
import pandas as pd

from paleopace.core.arrays import Floats, Integers
from paleopace.inference.estimate import UNDERFLOW, Estimate, WeightedDraws
from paleopace.inference.problem import Problem
from paleopace.inference.samplers import chains
from paleopace.parameters.owner import Draws

BEST_RUNS = 5
FIT_COST = 2**29  # costly runs are fewer, down to LEAST_RUNS
LEAST_RUNS = 400
EFFECTIVE_RUNS, MOST_ROUNDS = 400, 8  # enough to give a probability to 0.025
RECORD_RUNS, ENSEMBLE_MEMBERS = 1000, 200


def resample(weight: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Indices in proportion to their weights, shuffled so that any slice of them is a fair sample."""
    with np.errstate(divide="ignore"):
        return rng.permutation(chains.resample(np.log(weight), count, rng))


def weighted_posterior(problem: Problem, result: Estimate) -> WeightedDraws | None:
    """The estimate's draws, or None if the model never triggers or no run comes near the data.

    If the likelihood sums over all that is free, they are one empty point.
    """
    if result.failure == UNDERFLOW or result.predicted == 0:
        return None
    return result.posterior if problem.dimensions else WeightedDraws(np.empty((0, 1)), np.ones(1))


def equal_points(posterior: WeightedDraws, count: int, rng: np.random.Generator) -> Floats:
    """So many points of the unit cube, in columns, that have equal posterior weight."""
    return posterior.unit[:, resample(posterior.weight, count, rng)]


def complete_draws(problem: Problem, unit: Floats, rng: np.random.Generator) -> tuple[Draws, Draws]:
    """The parameters at these points, with draws of those that the likelihood summed over."""
    of_model, of_likelihood = problem.draws(unit)
    if problem.scorer.summed:
        runs = problem.run(of_model, of_likelihood)
        of_likelihood.update(problem.scorer.draw_summed(runs, of_likelihood, rng))
    return of_model, of_likelihood


def fit_tables(
    problem: Problem, of_model: Draws, of_likelihood: Draws, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """From posterior draws of equal weight: the likelihood's tables of the fit, and the best runs."""
    candidate, events, grid = problem.candidate, problem.data, problem.form.grid
    if events.is_record:
        return _record_tables(problem, of_model, of_likelihood, rng)
    cost = len(grid.age) * max(candidate.model.effort(len(events)), len(events) ** 2 // 16)
    some = slice(max(LEAST_RUNS, FIT_COST // cost))
    of_model, of_likelihood = of_model.take(some), of_likelihood.take(some)
    log_ratio = problem.score(of_model, of_likelihood, rng).log_ratio

    if problem.form.output == "intervals":
        problem, of_model, of_likelihood, log_ratio = with_runs_drawn(
            problem, of_model, of_likelihood, log_ratio, rng
        )
    runs = problem.run(of_model, of_likelihood)
    tables = candidate.likelihood.fit(events, problem.form, runs, of_likelihood)
    return tables | {"runs": _best_runs(problem, of_model, of_likelihood, log_ratio)}


def _record_tables(
    problem: Problem, of_model: Draws, of_likelihood: Draws, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    some = slice(RECORD_RUNS)
    of_model, of_likelihood = of_model.take(some), of_likelihood.take(some)
    runs = problem.run(of_model, of_likelihood)
    tables = problem.candidate.likelihood.fit(problem.data, problem.form, runs, of_likelihood)
    if "ensemble" in tables:
        tables["ensemble"] = tables["ensemble"].iloc[:, : 1 + ENSEMBLE_MEMBERS].round(6)
        log_ratio = problem.score(of_model, of_likelihood, rng).log_ratio
        tables["runs"] = _best_runs(problem, of_model, of_likelihood, log_ratio)
    return tables


def _best_runs(
    problem: Problem, of_model: Draws, of_likelihood: Draws, log_ratio: Floats
) -> pd.DataFrame:
    model, grid = problem.candidate.model, problem.form.grid
    best = np.unique(-log_ratio, return_index=True)[1][:BEST_RUNS]
    in_full = model.runner(grid, model.outputs)
    return problem.run(of_model.take(best), of_likelihood.take(best), in_full).table(grid)


def with_runs_drawn(
    problem: Problem,
    of_model: Draws,
    of_likelihood: Draws,
    log_ratio: Floats,
    rng: np.random.Generator,
) -> tuple[Problem, Draws, Draws, Floats]:
    """The same arguments with single runs of a random model, where the likelihood summed over them.

    Each round makes one guided run of every draw. Their weights are uneven, so it can take several.
    """
    problem = Problem(problem.candidate, problem.data, problem.form.grid, output="triggers")
    seeds, log_weight = np.empty(0), np.empty(0)
    for _ in range(MOST_ROUNDS):
        seeded = Draws(of_model, of_model.count, rng.random(of_model.count))
        seeds = np.append(seeds, seeded.seed)
        log_weight = np.append(
            log_weight, problem.score(seeded, of_likelihood, rng).log_ratio - log_ratio
        )
        weight = np.exp(log_weight - log_weight.max())
        if weight.sum() ** 2 >= EFFECTIVE_RUNS * (weight**2).sum():
            break
    runs = resample(weight, of_model.count, rng)
    chosen = runs % of_model.count
    of_model = of_model.take(chosen)
    of_model.seed = seeds[runs]
    return problem, of_model, of_likelihood.take(chosen), log_ratio[chosen]
