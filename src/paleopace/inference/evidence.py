"""A model's evidence, to a requested error."""

import math
from dataclasses import dataclass

from paleopace.data.events import Events
from paleopace.inference.likelihood import Likelihood
from paleopace.inference.sampler import Sampler, draws_needed
from paleopace.inference.settings import Settings
from paleopace.inference.weights import Reservoir, Tally
from paleopace.models.model import Model

BULK = 1000  # so many evidences that none searches longer than it must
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


def estimate(
    model: Model, events: Events, settings: Settings, keep: Reservoir | None = None, among: int = 1
) -> Evidence:
    """Average the likelihood over the prior. Pilots size the job; fresh draws give the estimate.

    Those fresh draws, weighted by the posterior, are offered to `keep`. The fewer evidences a job
    has this one `among`, the longer it searches for narrow peaks.
    """
    likelihood = Likelihood(model, events, settings.step)
    budget = settings.budget(likelihood.cost)
    sampler = Sampler(likelihood, settings.seed, bool(settings.samples), among, budget)
    target = math.sqrt(
        max(settings.target_error**2 - likelihood.shared_error**2, settings.target_error**2 / 4)
    )
    if settings.samples:
        tally = sampler.sample(settings.samples, keep)
    else:
        tally = _sample_to(sampler, target, budget, keep)

    log10_bf = tally.log_mean / math.log(10)
    underflowed = log10_bf < SMALLEST_LOG10_BF and model.priors["b"].high < 1e-30
    error = math.hypot(tally.error, likelihood.shared_error)
    found = math.isfinite(log10_bf)
    return Evidence(
        log10_bf=log10_bf if found else SMALLEST_LOG10_BF,
        error=max(error, SMALLEST_ERROR),
        converged=error <= settings.target_error
        and (sampler.searched or bool(settings.samples))
        and found
        and not underflowed,
        predicted=math.exp(tally.terminations - tally.weights) if found else 0.0,
        draws=sampler.draws,
        plain_variance=tally.plain_variance,
    )


def _sample_to(sampler: Sampler, target: float, budget: int, keep: Reservoir | None) -> Tally:
    """Pilot rounds of doubling size, then a final round that is planned before it is seen.

    A final round that proves the pilots wrong, by finding a peak that they missed, becomes one more
    pilot. Going on with its proposal would cost millions of draws.
    """
    last = sampler.sample(sampler.least_draws)
    while True:
        out_of_room = 4 * sampler.draws > budget
        if out_of_room or (sampler.searched and draws_needed(last, target) <= 3 * sampler.draws):
            # Generous, so that the result seldom hangs on the test of its error, which favours low ones.
            size = max(2 * draws_needed(last, target), sampler.draws / 2, sampler.least_draws)
            if keep:
                keep.clear()
            last = sampler.sample(min(math.ceil(size), budget - sampler.draws), keep)
            out_of_room = 4 * sampler.draws > budget
            while last.error > target and sampler.draws < budget:
                more = 1.3 * draws_needed(last, target) - last.count
                if more > size and not out_of_room:
                    break
                last += sampler.sample(
                    min(math.ceil(min(more, last.count)), budget - sampler.draws), keep
                )
            if out_of_room or (last.error <= target and sampler.searched):
                return last
        sampler.refit()
        last = sampler.sample(min(sampler.draws, (budget - sampler.draws) // 2))
