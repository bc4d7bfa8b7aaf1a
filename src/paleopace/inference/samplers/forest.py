"""The importance sampler's proposal: a uniform density mixed with a few random trees of boxes."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from paleopace.core.arrays import Floats, Integers
from paleopace.inference.samplers import forest_kernel as kernel
from paleopace.inference.samplers.tree_kernel import grow_tree, heaviest, straightening_shear


class Tree(NamedTuple):
    """Boxes in sheared coordinates, in which a slanting ridge lies along an axis.

    Each coordinate slides, modulo 1, by a linear function of those before it in `order`. That maps
    the cube onto itself and keeps volumes.
    """

    nodes: Floats
    shear: Floats
    order: Integers

    @classmethod
    def grown(
        cls, points: Floats, log_weight: Floats, size: int, rng: np.random.Generator
    ) -> "Tree":
        """On about `size` of some weighted points."""
        chosen = points.take(heaviest(log_weight, size, rng.random()), axis=1)
        (axes, count), order = chosen.shape, rng.permutation(len(points))
        shear = straightening_shear(chosen, order, int(rng.random() * count))
        nodes = grow_tree(kernel.sheared(chosen, shear), rng.random((count // 2 + 1, axes)))
        return cls(nodes, shear, order)


class Forest:
    """A density on the unit cube. Without trees it is uniform."""

    def __init__(self, axes: int, trees: Sequence[Tree] = ()) -> None:
        self.axes, self.trees = axes, trees
        if trees:
            nodes, shears, orders = zip(*trees, strict=True)
            roots = np.array([0, *accumulate(map(len, nodes))])
            self._tables = np.concatenate(nodes), roots, np.array(shears)
            self._orders = np.array(orders)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats | float]:
        """Independent points, one per column, and the log density at each."""
        points = rng.random((self.axes, count))
        if not self.trees:
            return points, 0.0
        gaps = rng.standard_exponential(count + 1)
        kernel.move_into_boxes(points, gaps, *self._tables, self._orders)
        return points, self.log_density(points)

    def log_density(self, points: Floats) -> Floats:
        """At points of the cube, for a forest that has trees."""
        return kernel.log_density(np.ascontiguousarray(points), *self._tables)


def draw_jointly(
    forests: Sequence[Forest], count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Points whose groups of axes come independently from each forest, and their log density."""
    groups: list[Floats] = []
    log_density = np.zeros(count)
    for forest in forests:
        if groups and not forest.axes:
            continue
        points, log_part = forest.draw(count, rng)
        if groups and isinstance(log_part, np.ndarray):
            order = rng.permutation(count)  # a forest's points come box by box
            points, log_part = points.take(order, axis=1), log_part[order]
        groups.append(points)
        log_density += log_part
    return np.concatenate(groups), log_density
