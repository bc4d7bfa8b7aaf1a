"""The seam between models and inference: a model turns parameter draws into trigger times."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from paleopace.arrays import Floats
from paleopace.errors import InputError
from paleopace.models.grid import Grid, Masks
from paleopace.models.priors import Uniform

BACKGROUND = Uniform(0, 0.1)

Draws = Mapping[str, Floats]
Simulator = Callable[[Draws], Masks]
Range = float | tuple[float, float]


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    """A pacing rule and the priors of its parameters.

    Every model has the likelihood's background fraction `b` among its priors. `changed` lists the
    parameters whose priors are not those that the name stands for.
    """

    name: str
    priors: Mapping[str, Uniform]
    changed: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        priors = dict(self.priors)
        background = priors.setdefault("b", BACKGROUND)
        object.__setattr__(self, "priors", priors)
        self.require(
            background.low >= 0 and background.high < 1, "b must be at least 0 and below 1"
        )

    def __repr__(self) -> str:
        ranges = ", ".join(f"{name}={prior}" for name, prior in self.priors.items())
        return f"<Model {self.name}: {ranges}>"

    @abstractmethod
    def simulator(self, grid: Grid) -> Simulator:
        """Prepare a function from a block of draws to their triggers. Threads share it."""

    @property
    def forced(self) -> bool:
        """Whether anything outside the ice drives the model."""
        return True

    @property
    def sources(self) -> tuple[str, ...]:
        """What to cite for the model's data."""
        return ()

    @property
    def free(self) -> tuple[str, ...]:
        """The parameters that are not fixed."""
        return tuple(name for name, prior in self.priors.items() if not prior.fixed)

    @property
    def changes(self) -> str:
        return " ".join(f"{name}={self.priors[name]}" for name in self.changed)

    def draws(self, unit: Floats) -> dict[str, Floats]:
        """The prior transform: unit-cube points, one row per free parameter, to all parameters."""
        rows = dict(zip(self.free, unit, strict=True))
        return {
            name: np.full(unit.shape[1], float(prior.low))
            if prior.fixed
            else prior.from_unit(rows[name])
            for name, prior in self.priors.items()
        }

    def with_priors(self, **ranges: Range) -> Self:
        """The same model with other ranges, each a (low, high) pair or one fixed value."""
        priors = dict(self.priors)
        for name, ends in ranges.items():
            self.require(name in priors, f"no parameter {name!r}; it has {', '.join(priors)}")
            try:
                low, high = np.broadcast_to(np.asarray(ends, dtype=float), 2).tolist()
                priors[name] = replace(priors[name], low=low, high=high)
            except (TypeError, ValueError) as error:
                cause = error if isinstance(error, InputError) else "give a number or (low, high)"
                raise InputError(f"{self.name}, prior of {name}: {cause}.") from error
        changed = [
            name for name in priors if name in self.changed or priors[name] != self.priors[name]
        ]
        return replace(self, priors=priors, changed=tuple(changed))

    def require(self, condition: bool, otherwise: str) -> None:
        if not condition:
            raise InputError(f"{self.name}: {otherwise}.")
