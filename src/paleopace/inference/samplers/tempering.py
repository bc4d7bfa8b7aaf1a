"""Tempered searches for a posterior's peaks, then fresh importance draws for the estimate.

Several independent searches (annealing.py) each give a mixture. Their own evidences are heavy-tailed,
and are not used. Draws from all the mixtures weigh the peaks against each other, and one more mixture
is fitted to those. Fresh draws then give the estimate.

Importance weights cannot show a peak that every search missed. So the error includes a jackknife
over the independent searches: how much of the evidence would be out of reach without each. A
separate peak that no search enters is missed without a sign, as by any sampler.
"""

import itertools
import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import log_expit, logsumexp

from paleopace.core.parallel import ordered_map
from paleopace.core.progress import report
from paleopace.inference.estimate import FEW_HEAVY_DRAWS, TOO_FEW_DRAWS, TOO_NOISY, Estimate
from paleopace.inference.problem import Problem
from paleopace.inference.samplers.annealing import (
    COMPONENTS,
    FITTED_POINTS,
    Effort,
    Findings,
    evaluate,
    moved,
    search,
)
from paleopace.inference.samplers.blocks import Block, Blocks, posterior_weights
from paleopace.inference.samplers.chains import resample
from paleopace.inference.samplers.mixture import Mixture
from paleopace.inference.samplers.weights import Reservoir, Tally
from paleopace.inference.settings import Settings

SEARCHES = 6  # in each round
CHAINS, MOVES_PER_AXIS, STATES, FEWEST_CHAINS = 64, 0.8, 3072, 8
SMOOTH_EFFORT = Effort(chains=32, moves=2, states=512)
USUAL_DIMENSIONS = 13  # beyond these, a search has more chains
USUAL_MOVES = 500  # of a chain in a whole search, by which a small budget is shared out
BUDGET = 4  # times the default one, which is for a single search
LARGEST_GAIN = 1.5  # in log10
PRIOR_SHARE = 0.02  # of a proposal, which bounds the weights
DRAWS_PER_CHAIN = 768  # the least size of an estimate
REFINING_CHAINS, REFINING_MOVES = 4, 24  # the first is for each chain of a search
# A point is within reach of some searches if their mixtures would draw it in this many times the
# estimate's draws, since the refining chains walk further. A separate peak is far beyond that.
REACH = 100
LEAST_EFFECTIVE = 60  # draws behind an error that can be trusted
AIMED_EFFECTIVE, POSTERIOR_EFFECTIVE = 200, 2000


def tempered_importance(problem: Problem, settings: Settings, keep: int) -> Estimate:
    return _Job(problem, settings, keep).run()


class _Job:
    def __init__(self, problem: Problem, settings: Settings, keep: int) -> None:
        self._problem, self._settings, self._keep = problem, settings, keep
        self._blocks, self._budget = (
            Blocks(problem, settings.seed),
            settings.budget(problem.cost // BUDGET),
        )
        self._searches: list[Findings] = []
        self._refined: list[Mixture] = []
        self._chain_draws = 0
        self._last: Estimate | None = None

    def run(self) -> Estimate:
        """Rounds of doubling size, until one converges or the budget has no room for another."""
        usual = self._usual_effort()
        affordable = max(self._budget // (2 * SEARCHES * USUAL_MOVES), FEWEST_CHAINS)
        effort = usual._replace(chains=min(usual.chains, affordable))
        for number in itertools.count():
            before = self._left
            result = self._round(effort)
            if effort.chains < usual.chains and result.converged:
                return replace(result, failure=TOO_FEW_DRAWS)
            hopeless = result.log10_bf <= self._problem.smallest_log10
            if result.converged or hopeless or self._left < 2 * (before - self._left):
                break
            chains, moves, states = effort
            if number % 2:
                effort = Effort(chains, 2 * moves, 2 * states)
            else:
                effort = Effort(2 * chains, moves, 2 * states)
        return result

    def _usual_effort(self) -> Effort:
        axes = self._problem.dimensions
        if self._problem.smooth:
            return SMOOTH_EFFORT
        # With more dimensions, a narrow peak holds fewer particles when it parts from the others.
        more = max(round((axes / USUAL_DIMENSIONS) ** 2), 1)
        return Effort(CHAINS * more, MOVES_PER_AXIS * axes, STATES * more)

    def _round(self, effort: Effort) -> Estimate:
        earlier, found = self._budget - self._left, []
        one = partial(search, self._problem, effort, self._left * 3 // (4 * SEARCHES))
        for each in ordered_map(one, [self._blocks.next_stream() for _ in range(SEARCHES)]):
            found.append(each)
            spent = sum(each.draws for each in found)
            report((earlier + spent) / (earlier + spent * (SEARCHES + 2) / len(found)))
        self._searches += found
        self._chain_draws += spent
        size = DRAWS_PER_CHAIN * effort.chains
        self._refine(size // 3, effort.chains)
        pilot = self._refine(size // 3, effort.chains)

        # The pilot sizes the estimate. Stopping on its own error would favour low values.
        for_error = 2 / (self._blocks.room_within(self._settings.precision) * math.log(10)) ** 2
        wanted = max(AIMED_EFFECTIVE, min(self._keep, POSTERIOR_EFFECTIVE), for_error)
        needed = min(wanted * (pilot.variance + 1), 2 * size + 200 * wanted)
        count = max(size, math.ceil(needed))
        spare = min(FITTED_POINTS, math.ceil(self._left / 2))  # for the jackknife
        kept = Reservoir(self._problem.dimensions, self._keep) if self._keep else None
        tally, sample = self._sample(min(count, self._left - spare), kept)

        result = self._blocks.estimate(tally, self._settings, kept)
        error = math.hypot(result.error, self._search_error(sample, tally))
        failure = ""
        if error > self._settings.precision:
            failure = TOO_NOISY
        elif not (all(each.finished for each in found) and self._confirmed(found, result, error)):
            failure = TOO_FEW_DRAWS
        elif tally.effective_count < LEAST_EFFECTIVE:
            failure = FEW_HEAVY_DRAWS
        self._last = replace(result, error=error, failure=failure, draws=self._budget - self._left)
        return self._last

    def _confirmed(self, found: list[Findings], result: Estimate, error: float) -> bool:
        """Among so many peaks that looking closer gains much, it takes two rounds that agree."""
        if np.median([each.gain for each in found]) <= LARGEST_GAIN:
            return True
        if self._last is None:
            return False
        return abs(result.log10_bf - self._last.log10_bf) < 3 * math.hypot(error, self._last.error)

    def _refine(self, size: int, chains: int) -> Tally:
        """Fit one more mixture to importance draws, after moves that spread out the heavy ones."""
        tally, sample = self._sample(min(size, self._left // 6))
        rng = self._blocks.next_stream()
        chains = min(REFINING_CHAINS * chains, self._left // (6 * REFINING_MOVES))
        if sample.points.size and chains > 1:
            unit = sample.points[:, resample(sample.log_weight, chains, rng)]
            donors = sample.points[:, resample(sample.log_weight / 2, FITTED_POINTS, rng)]
            states = moved(self._problem, unit, donors, REFINING_MOVES, rng)
            self._chain_draws += chains * REFINING_MOVES
            self._refined.append(Mixture.fit(states, 3 * COMPONENTS, rng))
        return tally

    def _sample(self, count: int, kept: Reservoir | None = None) -> tuple[Tally, Reservoir]:
        """Importance draws from the searches' mixtures, the latest refined ones, and the prior."""
        found, refined = [each.mixture for each in self._searches], self._refined[-2:]
        parts = [Mixture.like_prior(self._problem.dimensions), *found, *refined]
        shares = [PRIOR_SHARE] + [0.3 / len(found)] * len(found) + [0.35] * len(refined)
        mixture = Mixture.of(parts, shares)

        def propose(count: int, rng: np.random.Generator) -> Block:
            unit, log_density = mixture.draw(count, rng)
            return Block(unit, unit, log_density)

        sample = Reservoir(self._problem.dimensions, FITTED_POINTS)
        collectors = [(each, posterior_weights) for each in (sample, kept) if each]
        return self._blocks.sample(propose, count, collectors), sample

    def _search_error(self, sample: Reservoir, tally: Tally) -> float:
        """The jackknife error, in log10, from leaving out each search in turn."""
        if not sample.points.size:
            return 0.0
        log_ratio = evaluate(self._problem, sample.points, self._blocks.next_stream())
        self._chain_draws += len(log_ratio)
        densities = np.array([each.mixture.log_density(sample.points) for each in self._searches])
        log_share, count = sample.log_weight - logsumexp(sample.log_weight), len(densities)
        values = []
        for left_out in range(count):
            others = logsumexp(np.delete(densities, left_out, axis=0), axis=0) - math.log(count - 1)
            reach = log_expit(others + tally.weights + math.log(REACH) - log_ratio)
            values.append(logsumexp(log_share + reach) / math.log(10))
        return float(np.std(values)) * math.sqrt(count - 1)

    @property
    def _left(self) -> int:
        return self._budget - self._chain_draws - self._blocks.total.count
