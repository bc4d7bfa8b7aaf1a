"""Metropolis chains on the unit cube, moved by differential evolution.

A step is a part of the difference of two donor points, so it has the donors' scale and slant (ter
Braak & Vrugt 2008, Stat. Comput. 18, 435).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from paleopace.core.arrays import Floats, Integers
from paleopace.core.parallel import stop_if_cancelled
from paleopace.inference.samplers.chain_kernel import AXES, propose

# The log likelihood ratios of points. One below its floor may be any value that is below it too.
LogRatio = Callable[[Floats, Floats], Floats]


class Particles(NamedTuple):
    """Points of the cube, one in each column, and their log likelihood ratios."""

    unit: Floats
    log_ratio: Floats

    def take(self, index: Integers) -> "Particles":
        return Particles(self.unit.take(index, axis=1), self.log_ratio[index])

    def some(self, count: int, rng: np.random.Generator) -> "Particles":
        """Up to so many, at random."""
        return self.take(rng.permutation(len(self.log_ratio))[:count])

    @classmethod
    def joined(cls, *parts: "Particles") -> "Particles":
        return cls(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))


class Walk(NamedTuple):
    """Chains follow the likelihood to a `power`. `lengths` bounds the logarithm of a step's share."""

    power: float
    moves: int
    lengths: tuple[float, float]


def walk(
    log_ratio: LogRatio, start: Particles, donors: Floats, how: Walk, rng: np.random.Generator
) -> Particles:
    """Every state of a chain from each starting point. A chain's states lie side by side."""
    (axes, chains), donors = start.unit.shape, np.ascontiguousarray(donors)
    state = Particles(start.unit.copy(), start.log_ratio.copy())
    unit, values = np.empty((axes, chains, how.moves)), np.empty((chains, how.moves))
    for move in range(how.moves):
        stop_if_cancelled()
        proposed = propose(state.unit, donors, rng.random((AXES + axes, chains)), *how.lengths)
        needed = state.log_ratio - rng.standard_exponential(chains) / how.power
        new = log_ratio(proposed, needed)
        accepted = new > needed
        np.copyto(state.unit, proposed, where=accepted)
        np.copyto(state.log_ratio, new, where=accepted)
        unit[:, :, move], values[:, move] = state
    return Particles(unit.reshape(axes, -1), values.ravel())


def resample(log_weight: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Systematic resampling."""
    cumulative = np.exp(log_weight - log_weight.max()).cumsum()
    return cumulative.searchsorted(
        (np.arange(1, count + 1) - rng.random()) / count * cumulative[-1] * (1 - 1e-12)
    )
