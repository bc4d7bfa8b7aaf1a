"""A model's inputs: forcings as fixed rows over time, and each draw's weights for those rows.

Mixing, a free precession phase and lags are all linear in a few precomputed series, so one
compiled loop serves them all. A lag, for instance, is a weight on one of several shifted copies.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from paleopace.core.arrays import Floats, Integers
from paleopace.core.errors import InputError
from paleopace.forcing.series import Forcing, Series
from paleopace.models.grid import Grid
from paleopace.parameters.owner import Draws
from paleopace.parameters.parameter import Parameter
from paleopace.parameters.priors import Prior, Uniform, WholeNumbers
from paleopace.parameters.triangle import on_triangle

MAX_LAG_KYR = 50
_SHARE = Parameter(Uniform(0, 1), "a series' share of the forcing's variance", limits=(0, 1))
_PHASE = Parameter(Uniform(0, 0), "the phase of precession", "deg", period=360, group="phi")
_LAG = Parameter(
    WholeNumbers(0, 0),
    "how much later a series acts",
    "kyr",
    limits=(-MAX_LAG_KYR, MAX_LAG_KYR),
    whole=True,
    group="lag",
)


@dataclass(frozen=True)
class Input:
    """An input of a `Rule` that is changed once before the run, or kept in its own units.

    Parameters
    ----------
    forcing
        A forcing's name or a `Forcing`; or the name of an earlier input of the rule, whose forcing
        and lag it then shares.
    transform
        A NumPy function from the whole series, youngest first, to another of the same length.
    standardise
        By default the series has zero mean and unit variance, both before and after the transform.
        With False it keeps its units.

    Examples
    --------
    >>> inputs = {"warm": Input("CMF", transform=lambda x: np.maximum(x, 0))}
    """

    forcing: str | Forcing
    transform: Callable[[Floats], Floats] | None = None
    standardise: bool = True


@dataclass(frozen=True)
class ModelInput:
    """A forcing as one model uses it, and the parameters that come with it.

    Their names end in `suffix`. One that the model has `taken` for itself starts with "forcing.".
    """

    forcing: Forcing
    transform: Callable[[Floats], Floats] | None = None
    standardise: bool = True
    suffix: str = ""
    taken: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if len(self.forcing.components) > 1 and not self._plain:
            raise InputError(
                f"{self.forcing.name} is a mixture, so it can only be used standardised and without"
                " a transform. Make each of its series an input."
            )

    @property
    def shares(self) -> list[str]:
        """The names of the shares of all its series but the last."""
        count = max(len(self.forcing.components) - 1, 0)
        return [self._name(stem) for stem in ("alpha", "beta")[:count]]

    @property
    def phase(self) -> str | None:
        """The name of the precession phase, if it can be turned."""
        turns = any(series.quadrature is not None for series in self.forcing.components)
        return self._name("phi") if turns and self._plain else None

    @property
    def lags(self) -> list[str]:
        """The name of each series' lag."""
        if len(self.forcing.components) == 1:
            return [self._name("lag")]
        return [self._name(f"lag_{series.name}") for series in self.forcing.components]

    @property
    def parameters(self) -> dict[str, Parameter]:
        parameters = dict.fromkeys(self.shares, _SHARE)
        if self.phase:
            parameters[self.phase] = _PHASE
        return parameters | dict.fromkeys(self.lags, _LAG)

    @property
    def equation(self) -> str:
        names = [series.name for series in self.forcing.components]
        if not self.shares:
            return names[0]
        shares = [*self.shares, " - ".join(["1", *self.shares])]
        return " + ".join(f"sqrt({x}) {name}" for x, name in zip(shares, names, strict=True))

    def shares_fit(self, priors: Mapping[str, Prior]) -> bool:
        shares = [priors[name] for name in self.shares]
        if any(share.low < 0 or share.high > 1 for share in shares):
            return False
        least = sum(share.low for share in shares)
        return least < 1 - 1e-9 or (least <= 1 and any(share.fixed for share in shares))

    def joint_shares(
        self, priors: Mapping[str, Prior], unit: Mapping[str, Floats], count: int
    ) -> dict[str, Floats]:
        """Two shares are drawn together, since they cannot sum to more than 1."""
        if len(self.shares) < 2:
            return {}
        first, second = self.shares
        fixed = np.zeros(count)
        values = on_triangle(
            priors[first], priors[second], unit.get(first, fixed), unit.get(second, fixed)
        )
        return dict(zip(self.shares, values, strict=True))

    def transformed(self, series: Series, grid: Grid) -> Series:
        if self.transform is None:
            return series
        given = series.value.copy()
        if self.standardise:
            given = series.standardised(series.age, grid.standard)
        what = f"The transform of {self.forcing.name}"
        try:
            value, again = (np.asarray(self.transform(given.copy()), float) for _ in range(2))
        except Exception as error:
            raise InputError(f"{what} failed: {error!r}.") from error
        if value.shape != given.shape or not np.isfinite(value).all():
            raise InputError(f"{what} must return one finite number for each that it is given.")
        if not np.array_equal(value, again):
            raise InputError(f"{what} is random. For noise, call self.random_normal() in the step.")
        return replace(series, value=value, quadrature=None, smooth=False)

    @property
    def _plain(self) -> bool:
        return self.transform is None and self.standardise

    def _name(self, stem: str) -> str:
        name = stem + self.suffix
        return f"forcing.{name}" if name in self.taken else name


class Mixture:
    """An input on a grid: amplitude f(t) = sum over k of weights(draws, amplitude)[k] * rows[k].

    The rows hold the values at the start of each step or, with `at_end`, at its end. Each of the
    grid's steps counts as so many equal `substeps`.
    """

    def __init__(
        self,
        source: ModelInput,
        priors: Mapping[str, Prior],
        grid: Grid,
        at_end: bool = False,
        substeps: int = 1,
    ) -> None:
        age = (grid.age[:, None] - grid.step * (np.arange(substeps) + at_end) / substeps).ravel()
        self._terms = [
            _Term(source, series, lag, priors, grid, age)
            for series, lag in zip(source.forcing.components, source.lags, strict=True)
        ]
        self._shares = source.shares
        self._free_lags = [lag for lag in source.lags if not priors[lag].fixed]
        self.rows = [row for term in self._terms for row in term.rows]

    def weights(self, draws: Draws, amplitude: Floats | None = None) -> Iterator[Floats]:
        amplitude = np.ones(draws.count) if amplitude is None else amplitude
        shares = [draws[name] for name in self._shares]
        shares.append(np.maximum(1 - sum(shares), 0))
        for term, share in zip(self._terms, shares, strict=False):  # Periodic has no term
            yield from term.weights(amplitude * np.sqrt(share), draws)

    def order_by_lags(self, draws: Draws) -> Integers | None:
        """An order in which neighbouring draws weigh the same rows. None if no lag is free."""
        lags = [draws[lag].astype(np.int8) for lag in self._free_lags]
        return np.lexsort(lags) if lags else None


class _Term:
    """One series of a mixture."""

    def __init__(
        self,
        source: ModelInput,
        series: Series,
        lag: str,
        priors: Mapping[str, Prior],
        grid: Grid,
        age: Floats,
    ) -> None:
        series.require_cover(grid.run)
        series = source.transformed(series, grid)
        self._lag, self._lags = lag, np.arange(priors[lag].low, priors[lag].high + 1)
        self._phase = source.phase
        if self._phase and (series.quadrature is None or priors[self._phase] == Uniform(0, 0)):
            self._phase = None
        mean, self._covariance = np.zeros(1), np.ones((1, 1))
        if source.standardise:
            mean, self._covariance = series.moments(grid.standard)
        # A lagged forcing acts now with the value that it had at an older age.
        centred = [series.at(age + lag) - mean[:, None] for lag in self._lags]
        parts = (0, 1) if self._phase else (0,)
        self.rows = [shifted[part] for part in parts for shifted in centred]

    def weights(self, amplitude: Floats, draws: Draws) -> Iterator[Floats]:
        if self._phase:
            # e sin(omega - phi) = cos(phi) e sin(omega) - sin(phi) e cos(omega)
            phi = np.radians(draws[self._phase], dtype=np.float32)
            parts = np.array([np.cos(phi), -np.sin(phi)])
            parts *= amplitude / np.sqrt(np.einsum("in,ij,jn->n", parts, self._covariance, parts))
        else:
            parts = (amplitude / np.sqrt(self._covariance[0, 0]))[None]
        if len(self._lags) == 1:
            yield from parts
        else:
            chosen = draws[self._lag] == self._lags[:, None]
            for part in parts.astype(np.float32):
                yield from part * chosen
