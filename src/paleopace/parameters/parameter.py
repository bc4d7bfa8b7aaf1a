"""A parameter: its prior, and what else an analysis may need to know of it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from paleopace.core.errors import InputError
from paleopace.parameters.priors import Discrete, Prior, PriorLike, Uniform, WholeNumbers, as_prior

NOT_NEGATIVE = (0.0, math.inf)


@dataclass(frozen=True)
class Parameter:
    """A parameter of a model or of a likelihood.

    Attributes
    ----------
    limits
        The values that no prior may pass.
    period
        For an angle, a full turn.
    whole
        Whether it takes only whole numbers.
    levels
        If above 0, it must be discrete, and so many equally likely values replace a continuous prior.
    group
        A name by which a user can change it together with others, such as "lag" for all lags.
    """

    prior: Prior
    meaning: str = ""
    unit: str = ""
    limits: tuple[float, float] = (-math.inf, math.inf)
    period: float = math.inf
    whole: bool = False
    levels: int = 0
    group: str = ""

    def with_prior(self, given: PriorLike) -> "Parameter":
        prior = as_prior(given, self.prior)
        if self.whole and type(prior) is Uniform:
            prior = WholeNumbers(prior.low, prior.high)
        elif self.whole and not isinstance(prior, WholeNumbers | Discrete):
            prior = Discrete.rounding(prior)
        elif self.levels and prior.support() is None:
            midpoints = (np.arange(self.levels) + 0.5) / self.levels
            prior = Discrete.among(prior.from_unit(midpoints), prior.label())
        return replace(self, prior=prior)

    def check_limits(self, name: str) -> None:
        low, high = self.limits
        if low <= self.prior.low and self.prior.high <= high:
            return
        if self.limits == NOT_NEGATIVE:
            rule = "cannot be negative"
        elif low == -high:
            rule = f"must be within {high:g} {self.unit} of zero"
        else:
            rule = f"must be within {low:g}:{high:g}"
        raise InputError(f"{name} ({self.meaning}) {rule}, but its prior is {self.prior}")
