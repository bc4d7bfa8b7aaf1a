"""A proposal for smooth likelihoods: the trees, blended with a mixture of Student t distributions.

The mixture takes the shape of a smooth peak from far fewer draws than boxes need, and ties the
model's parameters to the likelihood's. The trees still cover the slopes and any other peaks.
"""

import math
from collections.abc import Sequence

import numpy as np

from paleopace.core.arrays import Floats
from paleopace.inference.samplers.chains import resample
from paleopace.inference.samplers.forest import Forest, draw_jointly
from paleopace.inference.samplers.mixture import POINTS_PER_AXIS, Mixture

MIXTURE_SHARE = 0.7
COMPONENTS, FITTED_POINTS = 4, 1024


class Blend:
    """`groups` are the axes of each forest. Those of a forest without trees stay uniform."""

    def __init__(
        self,
        forests: Sequence[Forest],
        groups: Sequence[range],
        points: Floats,
        log_weight: Floats,
        rng: np.random.Generator,
    ) -> None:
        self._forests = forests
        self._grown = [(x, group) for x, group in zip(forests, groups, strict=True) if x.trees]
        self._axes = np.concatenate([group for _, group in self._grown])
        # Cutting the heaviest weights to one level leaves enough points to show a shape.
        heaviest = np.sort(log_weight)[-POINTS_PER_AXIS * len(self._axes) :]
        chosen = resample(np.minimum(log_weight, heaviest[0]), FITTED_POINTS, rng)
        self._mixture = Mixture.fit(points[self._axes][:, chosen], COMPONENTS, rng)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Points of the cube, one in each column, and the log density there."""
        points, _ = draw_jointly(self._forests, count, rng)
        replaced = np.flatnonzero(rng.random(count) < MIXTURE_SHARE)
        points[self._axes[:, None], replaced] = self._mixture.draw(len(replaced), rng)[0]
        of_trees = sum(forest.log_density(points[group]) for forest, group in self._grown)
        return points, np.logaddexp(
            of_trees + math.log(1 - MIXTURE_SHARE),
            self._mixture.log_density(points[self._axes]) + math.log(MIXTURE_SHARE),
        )
