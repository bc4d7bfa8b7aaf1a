"""The paper's models: ice grows steadily until it passes a threshold that a forcing moves."""

from dataclasses import dataclass

import numpy as np

from paleopace.arrays import Floats, Singles
from paleopace.forcing.series import Forcing
from paleopace.lanes import LANES
from paleopace.models import threshold_kernel as layout
from paleopace.models.grid import DEGLACIATION_KYR, WORD, Grid, Masks
from paleopace.models.mixture import MAX_LAG_KYR, Mixture, forcing_priors, lag_names
from paleopace.models.model import Draws, Model, Simulator
from paleopace.models.priors import Uniform, on_triangle

# The priors of each threshold. t0 is an age.
THRESHOLDS: dict[str, dict[str, tuple[float, float]]] = {
    "100kyr": {"v0": (0, 90), "h0": (90, 130), "a": (15, 35)},
    "41kyr": {"v0": (0, 36), "h0": (36, 52), "a": (6, 14)},
    "linear": {"v0": (0, 36), "p": (0, 0.1), "q": (106, 146), "a": (10, 30)},
    "sigmoid": {"v0": (0, 36), "k": (90, 130), "tau": (10, 500), "t0": (700, 1250), "a": (10, 30)},
}
# The parameter that sets each threshold's height, and the paper's scale factor gamma.
HEIGHTS = {"100kyr": ("h0", 1.0), "41kyr": ("h0", 0.4), "linear": ("q", 1.0), "sigmoid": ("k", 1.0)}
UNFORCED_LOWERING = 20


def threshold_priors(threshold: str, forced: bool) -> dict[str, Uniform]:
    """Without forcing there is no amplitude, and the threshold is lower so the periods agree."""
    priors = {name: Uniform(*ends) for name, ends in THRESHOLDS[threshold].items()}
    if not forced:
        height, gamma = HEIGHTS[threshold]
        drop = UNFORCED_LOWERING * gamma
        priors[height] = Uniform(priors[height].low - drop, priors[height].high - drop)
        del priors["a"]
    return priors


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ThresholdModel(Model):
    """v grows by 1 per kyr until v > h0(t) - a f(t), then falls to 0 over 10 kyr."""

    forcing: Forcing
    threshold: str

    @classmethod
    def of(cls, forcing: Forcing, threshold: str) -> "ThresholdModel":
        """The model with the paper's priors."""
        return cls(
            name=f"{forcing.name}/{threshold}",
            priors=threshold_priors(threshold, bool(forcing.components)) | forcing_priors(forcing),
            forcing=forcing,
            threshold=threshold,
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        priors = self.priors
        self.require(priors["v0"].low >= 0, "the starting ice volume v0 cannot be negative")
        shares = [priors[name] for name in ("alpha", "beta") if name in priors]
        self.require(
            all(share.low >= 0 and share.high <= 1 for share in shares)
            and sum(share.low for share in shares) <= 1,
            "the shares alpha and beta must lie within 0:1, and be able to sum to at most 1",
        )
        lags = [priors[name] for name in lag_names(self.forcing)]
        self.require(
            all(lag.low >= -MAX_LAG_KYR and lag.high <= MAX_LAG_KYR for lag in lags),
            f"lags must lie within {MAX_LAG_KYR} kyr",
        )

    @property
    def forced(self) -> bool:
        return "a" in self.priors and self.priors["a"] != Uniform(0, 0)

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(series.source for series in self.forcing.components))

    def draws(self, unit: Floats) -> dict[str, Floats]:
        draws = super().draws(unit)
        if "beta" in draws:
            rows = dict(zip(self.free, unit, strict=True))
            alpha_unit, beta_unit = (
                rows.get(name, np.zeros(unit.shape[1])) for name in ("alpha", "beta")
            )
            draws["alpha"], draws["beta"] = on_triangle(
                self.priors["alpha"], self.priors["beta"], alpha_unit, beta_unit
            )
        return draws

    def simulator(self, grid: Grid) -> Simulator:
        if self.threshold == "sigmoid":
            self.require(
                self.priors["tau"].low >= grid.step,
                f"tau cannot be shorter than the time step of {grid.step:g} kyr",
            )
        return _Simulator(self, grid)


class _Simulator:
    """Writes a model's draws as the kernel's coefficients, and runs it."""

    def __init__(self, model: ThresholdModel, grid: Grid) -> None:
        self._grid, self._threshold = grid, model.threshold
        self._mixture = Mixture(model.forcing, model.priors, grid)
        # A linear trend is one more row: h0 = q - p * age.
        rows = self._mixture.rows + [grid.age] * (model.threshold == "linear")
        self._series = np.zeros((grid.words * WORD, len(rows)), np.float32)
        for padded, row in zip(self._series.T, rows, strict=True):
            padded[: len(row)] = row / grid.step

    def __call__(self, draws: Draws) -> Masks:
        grid, coefficients = self._grid, self._coefficients(draws)
        masks = np.empty((grid.words, coefficients.shape[1]), np.uint32)
        after_trigger = np.float32(1 - DEGLACIATION_KYR / grid.step)
        layout.run_threshold_rule(
            coefficients, self._series, self._threshold == "sigmoid", after_trigger, masks
        )
        masks[-1] &= np.uint32(2**WORD - 1 >> -len(grid.age) % WORD)  # steps past the young end
        return np.ascontiguousarray(masks[:, : len(draws["v0"])])

    def _coefficients(self, draws: Draws) -> Singles:
        count, step = len(draws["v0"]), self._grid.step
        padded = np.zeros(
            (layout.WEIGHTS + self._series.shape[1], count + -count % LANES), np.float32
        )
        rows = padded[:, :count]
        rows[layout.START] = draws["v0"] / step
        height = draws[HEIGHTS[self._threshold][0]] / step
        if self._threshold == "sigmoid":
            rows[layout.LEVEL], rows[layout.RISE] = 0.4 * height, 0.6 * height
            rows[layout.LOG_ODDS] = (self._grid.age[0] - draws["t0"]) / draws["tau"]
            rows[layout.RATE] = step / draws["tau"]
        else:
            rows[layout.LEVEL] = height
        for row, weight in enumerate(self._mixture.weights(draws), layout.WEIGHTS):
            rows[row] = weight
        if self._threshold == "linear":
            rows[layout.WEIGHTS + len(self._mixture.rows)] = draws["p"]
        return padded
