"""Summaries of any number of importance weights, in bounded memory."""

import math
from dataclasses import dataclass

import numpy as np

from paleopace.core.arrays import Floats
from paleopace.inference.samplers.weight_kernel import log_sums

Offer = tuple[Floats, Floats, Floats]  # points, log weights, priorities


@dataclass(frozen=True)
class Tally:
    """Sums over draws with likelihood ratio L and weight w = L / proposal density, as logarithms."""

    count: int = 0
    weights: float = -math.inf  # of w
    squares: float = -math.inf  # of w^2
    prior_squares: float = -math.inf  # of w L
    predicted: float = -math.inf  # of w times the number of terminations predicted

    @classmethod
    def of(cls, log_weight: Floats, log_ratio: Floats, predicted: Floats) -> "Tally":
        top = log_weight.max()
        if math.isnan(top) or top == math.inf:
            raise FloatingPointError(f"A likelihood came out as {top}. Please report this.")
        if top == -math.inf:
            return cls(len(log_weight))
        sums = log_sums(log_weight, log_ratio, predicted, top, log_ratio.max())
        return cls(len(log_weight), *sums)

    def __add__(self, other: "Tally") -> "Tally":
        mine, theirs = (list(vars(tally).values())[1:] for tally in (self, other))
        return Tally(self.count + other.count, *np.logaddexp(mine, theirs).tolist())

    @property
    def log_mean(self) -> float:
        return self.weights - math.log(self.count)

    @property
    def mean_predicted(self) -> float:
        return math.exp(self.predicted - self.weights) if self.weights > -math.inf else 0.0

    @property
    def effective_count(self) -> float:
        return math.exp(2 * self.weights - self.squares) if self.weights > -math.inf else 1.0

    @property
    def variance(self) -> float:
        """The variance of one weight, relative to the squared mean."""
        return max(self.count / self.effective_count - 1, 0)

    @property
    def prior_variance(self) -> float:
        """The same for plain prior draws."""
        if self.weights == -math.inf:
            return self.variance
        return max(math.exp(min(self.prior_squares - self.weights - self.log_mean, 700)) - 1, 0)

    @property
    def error(self) -> float:
        """The standard error of log10 of the mean."""
        return math.sqrt(self.variance / max(self.count - 1, 1)) / math.log(10)


class Reservoir:
    """At most `size` weighted draws that stand for all those added.

    This is priority sampling (Duffield, Lund & Thorup 2007): the draws with the largest weight over
    a uniform number are kept, each with at least the weight of the best priority that was dropped.
    """

    def __init__(self, axes: int, size: int) -> None:
        self.size = size
        self.points = np.empty((axes, 0))
        self.clear()

    def clear(self) -> None:
        self.points, self._log_weight, self._priority = self.points[:, :0], np.empty(0), np.empty(0)
        self._dropped = -math.inf

    @property
    def log_weight(self) -> Floats:
        return np.maximum(self._log_weight, self._dropped)

    def offer(self, points: Floats, log_weight: Floats, rng: np.random.Generator) -> Offer:
        """The draws of a block that could be kept, for `add`."""
        priority = log_weight + rng.standard_exponential(len(log_weight))
        chosen = np.flatnonzero(priority > self._dropped)
        return points.take(chosen, axis=1), log_weight[chosen], priority[chosen]

    def add(self, blocks: list[Offer]) -> None:
        own = (self.points, self._log_weight, self._priority)
        points, log_weight, priority = (
            np.concatenate(part, -1) for part in zip(own, *blocks, strict=True)
        )
        kept, dropped = _highest(priority, self.size)
        self.points, self._log_weight, self._priority = (
            points.take(kept, axis=1),
            log_weight[kept],
            priority[kept],
        )
        self._dropped = max(self._dropped, dropped)


def _highest(priority: Floats, size: int) -> tuple[np.ndarray, float]:
    """Where the `size` highest priorities are, and the next highest."""
    dropped = np.partition(priority, -size - 1)[-size - 1] if len(priority) > size else -math.inf
    return np.flatnonzero(priority > dropped), float(dropped)
