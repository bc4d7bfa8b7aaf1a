"""The proposal that pilot rounds fit: trees of boxes, helped by scouts or by a mixture."""

import math
from functools import partial

import numpy as np

from paleopace.core.arrays import Floats
from paleopace.inference.problem import Problem
from paleopace.inference.samplers.blend import Blend
from paleopace.inference.samplers.blocks import Block, Blocks, Collector
from paleopace.inference.samplers.chains import Particles
from paleopace.inference.samplers.forest import Forest, Tree, draw_jointly
from paleopace.inference.samplers.forest_kernel import toward_the_edges
from paleopace.inference.samplers.scouts import Scouts
from paleopace.inference.samplers.tree_kernel import heaviest
from paleopace.inference.samplers.weights import Reservoir

KEPT_DRAWS = 4096  # of all the rounds
TREES, TREES_BESIDE_SCOUTS = 4, 2
TREE_DETAIL = 4  # points per tree, over the square root of the draws so far
SMOOTH_TREE_POINTS = 300


class TreeProposal:
    """Uniform until it is fitted to the draws that its `collector` has kept."""

    def __init__(self, problem: Problem, blocks: Blocks) -> None:
        self._problem, self._blocks = problem, blocks
        self._forests = [Forest(len(group)) for group in problem.axis_groups]
        self._blend: Blend | None = None
        self._kept = Reservoir(problem.dimensions + 1, KEPT_DRAWS)
        self.collector: Collector = (self._kept, _with_their_values)
        self.scouts = Scouts(problem, blocks)

    def __call__(self, count: int, rng: np.random.Generator) -> Block:
        draw = self._blend.draw if self._blend else partial(draw_jointly, self._forests)
        points, log_density = draw(count, rng)
        unit, log_stretch = toward_the_edges(points)
        return Block(points, unit, log_density - log_stretch)

    def refit(self, draws: int, scouting: int) -> float | None:
        """Grow new trees after so many `draws`, with so many more by the scouts.

        If scouts could test the old trees, it returns the log of a heavy weight that they found.
        """
        if not self._kept.points.size:
            return None
        rng, groups = self._blocks.next_stream(), self._problem.axis_groups
        of_model, of_seed, of_likelihood = groups
        found = Particles(self._kept.points[:-1], self._kept.points[-1])
        log_weight, old = self._kept.log_weight, self._forests[0]
        size = min(round(TREE_DETAIL * math.sqrt(draws)), KEPT_DRAWS // 2)

        def forest(axes: range, trees: int, size: int) -> Forest:
            points = found.unit[axes.start : axes.stop]
            grown = [Tree.grown(points, log_weight, size, rng) for _ in range(trees if axes else 0)]
            return Forest(len(axes), grown)

        # The likelihood's parameters act smoothly, and alike at every peak, so they get a tree apart.
        self._forests = [
            forest(of_model, TREES_BESIDE_SCOUTS if scouting else TREES, size),
            Forest(len(of_seed)),
            forest(of_likelihood, 1, min(size, SMOOTH_TREE_POINTS)),
        ]
        if self._problem.smooth and any(each.trees for each in self._forests):
            self._blend = Blend(self._forests, groups, found.unit, log_weight, rng)
        if not (scouting and of_model):
            return None
        best = found.take(heaviest(log_weight, size, rng.random()))
        more = self.scouts.trees(self._forests[0], best, scouting, size, rng)
        self._forests[0] = Forest(len(of_model), [*self._forests[0].trees, *more])
        return self.scouts.heavy_log_weight(old) if old.trees else None


def _with_their_values(block: Block, log_ratio: Floats, rough: Floats) -> tuple[Floats, Floats]:
    """The points have one more row: their log likelihood ratios, for the scouts to start from."""
    return np.vstack([block.points, rough]), log_ratio - block.log_density
