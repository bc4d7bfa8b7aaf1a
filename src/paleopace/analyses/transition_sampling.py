"""Sampling the three kinds of change."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from paleopace.analyses.fit import equal_points, weighted_posterior
from paleopace.analyses.parameter_summary import derived, prior_draws
from paleopace.analyses.posterior_tables import EQUAL_DRAWS, KEPT_DRAWS
from paleopace.core.arrays import Floats
from paleopace.core.errors import InputError
from paleopace.core.parallel import run_tasks
from paleopace.inference.candidate import Candidate
from paleopace.inference.evidence import estimate
from paleopace.inference.study import Study, evidence_row, problem_of


class Sampled(NamedTuple):
    """One kind's row of evidence, and draws of equal weight from its posterior and its prior."""

    evidence: dict[str, Any]
    posterior: dict[str, Floats]
    prior: dict[str, Floats]


def sample_kinds(study: Study, threads: int | None) -> list[Sampled]:
    """One for each of the study's candidates."""
    return run_tasks(partial(_sample, study), study.cases[0].candidates, threads)


def _sample(study: Study, candidate: Candidate) -> Sampled:
    case, settings, model = study.cases[0], study.settings, candidate.model
    if not model.free:
        raise InputError(f"{model.name} has no free parameter.")
    problem = problem_of(candidate, case.events, settings)
    result = estimate(problem, settings, KEPT_DRAWS)
    posterior = weighted_posterior(problem, result)
    if posterior is None:
        raise InputError(
            f"With these priors, no run of {model.name} comes near {case.events.name}, so the kinds"
            " of change cannot be ranked."
        )
    unit = equal_points(posterior, EQUAL_DRAWS, np.random.default_rng(settings.seed))
    values, _ = problem.draws(unit)
    evidence = evidence_row(case, candidate, result)
    return Sampled(evidence, values | derived(model, values), prior_draws(model))
