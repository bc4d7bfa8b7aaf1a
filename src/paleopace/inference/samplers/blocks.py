"""Drawing and weighing blocks of points, in an order that threads cannot change."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple
from zlib import crc32

import numpy as np

from paleopace.core.arrays import Floats
from paleopace.core.parallel import ordered_map
from paleopace.inference.estimate import TOO_NOISY, Estimate, WeightedDraws
from paleopace.inference.problem import Problem
from paleopace.inference.samplers.weights import Offer, Reservoir, Tally
from paleopace.inference.settings import Settings

BLOCK_DRAWS = 8192
BLOCK_COST = 2**26  # costly draws come in smaller blocks, which bounds memory and waiting
BLOCKS_AT_ONCE = 32
BLOCK_BYTES = 2**22


class Block(NamedTuple):
    """Points as a proposal sees them, the same in the unit cube, and the log density there."""

    points: Floats
    unit: Floats
    log_density: Floats | float


Proposal = Callable[[int, np.random.Generator], Block]
# Picks what a reservoir is offered from a block, its log likelihood ratios, and their rough values.
Collector = tuple[Reservoir, Callable[[Block, Floats, Floats], tuple[Floats, Floats]]]


def posterior_weights(block: Block, log_ratio: Floats, rough: Floats) -> tuple[Floats, Floats]:
    return block.unit, log_ratio - block.log_density


class Blocks:
    """Importance draws of one problem. Each block has its own random stream.

    `total` sums up all the draws so far.
    """

    def __init__(self, problem: Problem, seed: int) -> None:
        self._problem, self._streams = problem, 0
        self._key = (seed, crc32(problem.name.encode()))
        self.size = max(16, min(BLOCK_DRAWS, BLOCK_COST // problem.cost // 64 * 64))
        self.total = Tally()
        # An allocator such as glibc's keeps about twice the largest array that it has seen freed.
        # With one of a block's size, each block reuses the memory of the last, and faults no pages.
        np.empty(BLOCK_BYTES, np.uint8)

    def room_within(self, error: float) -> float:
        """The error that the draws may add to the one that they all share: at least half the whole."""
        return math.sqrt(max(error**2 - self._problem.shared_error**2, error**2 / 4))

    def next_stream(self) -> np.random.Generator:
        self._streams += 1
        return np.random.Generator(np.random.SFC64((self._streams - 1, *self._key)))

    def sample(
        self,
        proposal: Proposal,
        count: int,
        collectors: Sequence[Collector],
        light: float = -math.inf,
    ) -> Tally:
        """Make `count` fresh draws, and offer them to some reservoirs.

        Log weights below `light` matter so little that they may be noisy, if that is quicker.
        """
        tally = Tally()
        while tally.count < count:
            batch = min(count - tally.count, self.size * BLOCKS_AT_ONCE)
            sizes = [min(self.size, batch - done) for done in range(0, batch, self.size)]
            blocks = [(size, self.next_stream()) for size in sizes]
            results = list(ordered_map(partial(self._weigh, proposal, collectors, light), blocks))
            tally = sum((part for part, _ in results), tally)
            for i, (reservoir, _) in enumerate(collectors):
                reservoir.add([offers[i] for _, offers in results])
        self.total += tally
        return tally

    def estimate(self, tally: Tally, settings: Settings, kept: Reservoir | None) -> Estimate:
        """The estimate that some of the draws give."""
        error = math.hypot(tally.error, self._problem.shared_error)
        posterior = None
        if kept and len(kept.log_weight):
            weight = np.exp(kept.log_weight - kept.log_weight.max())
            posterior = WeightedDraws(kept.points, weight / weight.sum())
        return Estimate(
            log10_bf=tally.log_mean / math.log(10),
            error=error,
            failure="" if error <= settings.target_error else TOO_NOISY,
            predicted=tally.mean_predicted,
            draws=self.total.count,
            prior_variance=tally.prior_variance,
            posterior=posterior,
        )

    def _weigh(
        self,
        proposal: Proposal,
        collectors: Sequence[Collector],
        light: float,
        task: tuple[int, np.random.Generator],
    ) -> tuple[Tally, list[Offer]]:
        size, rng = task
        block = proposal(size, rng)
        if light > -math.inf:
            scores, rough = self._problem.screen(block.unit, rng, np.add(light, block.log_density))
        else:
            scores = self._problem.evaluate(block.unit, rng)
            rough = scores.log_ratio
        log_ratio, predicted = scores
        offers = [
            reservoir.offer(*pick(block, log_ratio, rough), rng) for reservoir, pick in collectors
        ]
        return Tally.of(log_ratio - block.log_density, log_ratio, predicted), offers
