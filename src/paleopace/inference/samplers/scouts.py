"""Short chains that map the peaks which a proposal covers badly, and their neighbours.

One lucky draw shows that a narrow peak is there, but not its shape. Chains from it soon do, and
narrow peaks tend to lie side by side. The chains only shape the next proposal, so they bias nothing.
"""

import math
from functools import partial

import numpy as np

from paleopace.core.arrays import Floats
from paleopace.core.parallel import ordered_map
from paleopace.inference.problem import Problem
from paleopace.inference.samplers.blocks import Blocks
from paleopace.inference.samplers.chains import Particles, Walk, resample, walk
from paleopace.inference.samplers.forest import Forest, Tree
from paleopace.inference.samplers.forest_kernel import toward_the_edges

WALK = Walk(power=0.6, moves=20, lengths=(-2.0, 0.7))
# Chains start from so many of the draws that are covered worst, of any draws, and of earlier states.
WORST_STARTS, ANY_STARTS, EARLIER_STARTS = 96, 48, 56
CHAINS_AT_ONCE = 2048
REMEMBERED = 2048  # states that are kept for the next round
WORST_COVER = 8  # a state counts as at most exp(8) times the median one
HEAVY = 0.99  # the quantile of the states' weights that shows how badly a proposal fits
COVER_POWER = 0.7  # of those weights, that the filling trees follow


class Scouts:
    """Their points are in the coordinates of the trees. `draws` counts their likelihoods."""

    def __init__(self, problem: Problem, blocks: Blocks) -> None:
        self._problem, self._blocks, self.draws = problem, blocks, 0
        self._axes = len(problem.axis_groups[0])
        none = Particles(np.empty((problem.dimensions, 0)), np.empty(0))
        self._remembered = self._latest = self._next_starts = none

    def trees(
        self, forest: Forest, found: Particles, draws: int, size: int, rng: np.random.Generator
    ) -> list[Tree]:
        """Walk for some `draws` from the points `found`.

        Two trees then follow the posterior, and two fill in where `forest` is thin.
        """
        worst = np.argsort(-self._shortfall(forest, found))[:WORST_STARTS]
        others = rng.integers(len(found.log_ratio), size=ANY_STARTS)
        starts = Particles.joined(found.take(np.append(worst, others)), self._next_starts)
        chains = max(draws // WALK.moves, len(starts.log_ratio))
        groups = np.array_split(
            np.arange(chains) % len(starts.log_ratio),
            math.ceil(chains / min(CHAINS_AT_ONCE, self._blocks.size)),
        )

        def explore(task: tuple[Particles, np.random.Generator]) -> Particles:
            start, own = task
            states = walk(partial(self._log_ratio, own), start, found.unit, WALK, own)
            return states.some(4 * REMEMBERED // len(groups), own)

        tasks = [(starts.take(group), self._blocks.next_stream()) for group in groups]
        self._latest = Particles.joined(*ordered_map(explore, tasks))
        seen = Particles.joined(self._remembered, self._latest)
        self.draws += chains * WALK.moves
        shortfall = self._shortfall(forest, seen)
        shortfall = np.minimum(shortfall, np.median(shortfall) + WORST_COVER)
        self._next_starts = seen.take(resample(shortfall, EARLIER_STARTS, rng))
        self._remembered = seen.some(REMEMBERED, rng)
        weights = [(1 - WALK.power) * seen.log_ratio, COVER_POWER * shortfall] * 2
        return [Tree.grown(seen.unit[: self._axes], each, size, rng) for each in weights]

    def heavy_log_weight(self, forest: Forest) -> float:
        """What nearly the heaviest of the latest states would weigh, as draws from a forest."""
        shortfall = self._shortfall(forest, self._latest)
        return float(np.sort(shortfall)[int(HEAVY * len(shortfall))])

    def _log_ratio(self, rng: np.random.Generator, points: Floats, floor: Floats) -> Floats:
        return self._problem.screen(toward_the_edges(points)[0], rng, floor)[1]

    def _shortfall(self, forest: Forest, states: Particles) -> Floats:
        """The log of the importance weight that each state would have."""
        density = forest.log_density(states.unit[: self._axes])
        return states.log_ratio + toward_the_edges(states.unit)[1] - density
