"""Sampling one model's posterior, and the tables that its draws give."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from paleopace.analyses.fit import complete_draws, equal_points, fit_tables, weighted_posterior
from paleopace.analyses.marginal import marginal_likelihood, marginal_parameters
from paleopace.analyses.parameter_summary import summarise, with_derived
from paleopace.analyses.record_posterior import check_marginal
from paleopace.core.errors import InputError
from paleopace.core.parallel import run_tasks
from paleopace.inference.evidence import estimate
from paleopace.inference.study import Case, Study, evidence_row, evidences, problem_of, settings_for

POSTERIOR_ERROR = 0.005  # of the evidence, which takes 7,500 effective draws
KEPT_DRAWS, EQUAL_DRAWS = 20_000, 4_000


def posterior_tables(
    study: Study, marginal: str | Sequence[str] | None, bins: int, threads: int | None
) -> dict[str, Any]:
    """All that a `Posterior` holds of the study's one candidate, by its attributes' names."""
    case, settings = study.only_case("A posterior"), study.settings
    if len(case.candidates) > 1:
        raise InputError(f"A posterior is of one model, not {len(case.candidates)}. Name one.")
    [candidate] = case.candidates
    if not candidate.free:
        raise InputError(f"{candidate.name} has no free parameter.")
    over = None if marginal is None else marginal_parameters(candidate, marginal, bins)
    if over and study.of_records:
        check_marginal(candidate, over)
    tables = _sampled_tables(study, threads)
    if case.rival:
        of_rival = settings_for(case, case.rival, settings)
        tables["rivals"] = evidences([Case(case.events, (case.rival,))], of_rival, threads)
    if over:
        tables["marginal"] = marginal_likelihood(case, over, bins, settings, threads)
    return tables | {"marginal_over": over, "bins": bins}


def _sampled_tables(study: Study, threads: int | None) -> dict[str, pd.DataFrame]:
    """The evidence, parameters, draws and fit."""
    case, settings = study.cases[0], study.settings
    [candidate] = case.candidates
    problem = problem_of(candidate, case.events, settings)
    # A record's sampler aims at enough effective draws by itself.
    fine = settings if study.of_records else settings.no_looser_than(POSTERIOR_ERROR)
    [result] = run_tasks(lambda _: estimate(problem, fine, KEPT_DRAWS), [0], threads)
    evidence = pd.DataFrame([evidence_row(case, candidate, result)])
    sampled = weighted_posterior(problem, result)
    if sampled is None:
        if study.of_records:
            raise InputError(f"No run of {candidate.name} has a finite ice volume.")
        raise InputError(
            f"{candidate.name} never triggers a termination near these events, so they say nothing of it."
        )

    rng = np.random.default_rng(settings.seed)
    equal = complete_draws(problem, equal_points(sampled, EQUAL_DRAWS, rng), rng)
    draws = with_derived(candidate, problem.values(*equal))
    # The weighted draws give finer quantiles, for the parameters that the sampler drew itself.
    weighted = with_derived(candidate, problem.values(*problem.draws(sampled.unit)))
    samples = {name: (values, sampled.weight) for name, values in weighted.items()}
    for name in set(map(candidate.label, problem.scorer.summed)) & set(draws):
        samples[name] = draws[name], np.full(EQUAL_DRAWS, 1 / EQUAL_DRAWS)
    tables = fit_tables(problem, *equal, rng)
    if "ages" in tables:
        tables["sample_ages"] = tables.pop("ages")
    return tables | {
        "evidence": evidence,
        "parameters": summarise(candidate, samples),
        "draws": pd.DataFrame(draws),
    }
