"""A model's evidence, to a requested error."""

import math
from dataclasses import dataclass

from paleopace.data.events import Events
from paleopace.inference.likelihood import Likelihood
from paleopace.inference.sampler import FIRST_PILOT, Sampler, draws_needed
from paleopace.inference.settings import Settings
from paleopace.inference.weights import Tally
from paleopace.models.model import Model

SMALLEST_ERROR = 1e-6  # rounding; no estimate claims less
# Without a background, double precision cannot tell likelihoods this small from zero.
SMALLEST_LOG10_BF = -250.0


@dataclass(frozen=True)
class Evidence:
    """A log10 Bayes factor against the uniform model.

    `predicted` is the posterior mean of the number of terminations in the window. `plain_variance`
    is the relative variance of the likelihood over the prior: how hard the average is.
    """

    log10_bf: float
    error: float
    converged: bool
    predicted: float
    draws: int
    plain_variance: float


def estimate(model: Model, events: Events, settings: Settings) -> Evidence:
    """Average the likelihood over the prior. Pilots size the job; fresh draws give the estimate."""
    likelihood = Likelihood(model, events, settings.step)
    sampler = Sampler(likelihood, settings.seed)
    target = settings.target_error
    if settings.samples:
        tally, searched = sampler.sample(settings.samples), True
    else:
        budget = settings.budget(len(likelihood.grid.age))
        pilot, searched = sampler.adapt(target, budget * 2 // 3)
        tally = Tally()
        # Generous, so that the result seldom hangs on the test below, which favours low estimates.
        more = max(2 * draws_needed(pilot, target), 0.75 * sampler.draws, FIRST_PILOT)
        while (more := min(math.ceil(more), budget - sampler.draws)) > 0:
            tally += sampler.sample(more)
            if tally.error <= target:
                break
            more = tally.count * min(max(1.2 * (tally.error / target) ** 2 - 1, 0.25), 1)

    log10_bf = tally.log_mean / math.log(10)
    underflowed = log10_bf < SMALLEST_LOG10_BF and model.priors["b"].high < 1e-30
    found = math.isfinite(log10_bf)
    return Evidence(
        log10_bf=log10_bf if found else SMALLEST_LOG10_BF,
        error=max(tally.error, SMALLEST_ERROR),
        converged=tally.error <= target and searched and found and not underflowed,
        predicted=math.exp(tally.terminations - tally.weights) if found else 0.0,
        draws=sampler.draws,
        plain_variance=tally.plain_variance,
    )
