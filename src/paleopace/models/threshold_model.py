"""The paper's models: ice grows steadily until it passes a threshold that a forcing moves."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from paleopace.core.arrays import Floats, Singles
from paleopace.core.lanes import LANES
from paleopace.forcing.series import Forcing
from paleopace.models import threshold_kernel as kernel
from paleopace.models.base import FORCING, Model, Runner, Transition
from paleopace.models.grid import DEGLACIATION_KYR, Grid
from paleopace.models.inputs import Mixture, ModelInput
from paleopace.models.runs import Guide, Output, Runs
from paleopace.models.thresholds import AMPLITUDE, START, Threshold
from paleopace.models.trigger_kernel import WORD, Masks
from paleopace.parameters.owner import Draws, Variants
from paleopace.parameters.parameter import Parameter
from paleopace.parameters.priors import Uniform


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SawtoothModel(Model):
    """Ice grows until it passes a threshold, then falls to 0 over 10 kyr."""

    threshold: Threshold

    def default_parameters(self) -> Mapping[str, Parameter]:
        own = self.threshold.parameters(forced=bool(self.series))
        return {**own, **super().default_parameters()}

    def variants(self) -> Variants:
        return super().variants() | self.threshold.variants(dict(self.priors))

    def check_step(self, grid: Grid) -> None:
        if self.transition and self.transition.timescale:
            self.require(
                self.priors[self.transition.timescale].low >= grid.step,
                f"tau cannot be shorter than the time step of {grid.step:g} kyr",
            )

    @property
    def outputs(self) -> tuple[Output, ...]:
        return ("triggers", "volume", "threshold")

    @property
    def transition(self) -> Transition | None:
        return self.threshold.transition


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ThresholdModel(SawtoothModel):
    """v grows by 1 per kyr until v > h0(t) - a f(t), then falls to 0 over 10 kyr."""

    @classmethod
    def of(cls, forcing: Forcing, threshold: Threshold) -> "ThresholdModel":
        """The model with its threshold's usual priors."""
        source = ModelInput(forcing)
        equation = f"v grows by 1 per kyr, and triggers above {threshold.equation}"
        if forcing.components:
            equation += f" - a f, with f = {source.equation}"
        return cls(
            name=f"{forcing.name}/{threshold.name}",
            inputs={FORCING: source},
            equation=equation,
            citation="Feng & Bailer-Jones (2015), Quat. Sci. Rev. 122, 166",
            threshold=threshold,
        )

    def runner(self, grid: Grid, outputs: Collection[Output]) -> Runner:
        self.check_step(grid)
        return _Runner(self, grid, outputs)

    def with_inputs(self, forcings: Mapping[str, Forcing]) -> Model:
        return self.of(forcings[FORCING], self.threshold)

    @property
    def forcing(self) -> Forcing:
        return self.inputs[FORCING].forcing

    @property
    def forced(self) -> bool:
        return bool(self.series) and self.priors[AMPLITUDE] != Uniform(0, 0)

    @property
    def scopes(self) -> tuple[str, ...]:
        return (self.forcing.name, self.threshold.name)

    @property
    def family(self) -> str | None:
        renamed = self.name != f"{self.forcing.name}/{self.threshold.name}"
        return None if renamed else self.threshold.name

    @property
    def published_values(self) -> Mapping[str, float] | None:
        """Those of the paper's Figure 8."""
        if not self.threshold.has_published_values:
            return None
        gamma, shares = self.threshold.gamma, self.inputs[FORCING].shares
        values = {START: 45 * gamma, self.threshold.height: (110 if self.forced else 90) * gamma}
        if self.series:
            values[AMPLITUDE] = 25 * gamma
        return values | dict(zip(shares, (0.3, 0.2) if len(shares) > 1 else (0.5,), strict=False))

    @property
    def recipe(self) -> dict[str, Any]:
        return {"kind": "threshold", "threshold": self.threshold.name}


class _Runner:
    """Writes a model's draws as the kernel's coefficients, and runs it."""

    def __init__(self, model: ThresholdModel, grid: Grid, outputs: Collection[Output]) -> None:
        self._grid, self._threshold, self._outputs = grid, model.threshold, outputs
        self._mixture = Mixture(model.inputs[FORCING], model.priors, grid)
        rows = list(self._mixture.rows)
        if model.threshold.slope:
            rows.append(grid.age)  # a linear trend is one more weighted row
        self._series = np.zeros((grid.words * WORD, len(rows)), np.float32)
        for padded, row in zip(self._series.T, rows, strict=True):
            padded[: len(row)] = row / grid.step

    def __call__(self, draws: Draws, guide: Guide | None) -> Runs:
        start = self._threshold.starting_volume(draws, self._grid.age)
        order = self._mixture.order_by_lags(draws)
        if order is None:
            masks = self._triggers(draws, start)
        else:  # draws that share their lags run several times faster side by side
            masks = self._triggers(draws.take(order), start[order]).take(order.argsort(), axis=1)
        return Runs(
            masks,
            self._volume(masks, start) if "volume" in self._outputs else None,
            self._moving_threshold(draws) if "threshold" in self._outputs else None,
        )

    def _triggers(self, draws: Draws, start: Floats) -> Masks:
        grid, coefficients = self._grid, self._coefficients(draws, start)
        masks = np.empty((grid.words, coefficients.shape[1]), np.uint32)
        after_trigger = np.float32(1 - DEGLACIATION_KYR / grid.step)
        transition = self._threshold.transition
        if transition and not transition.timescale:
            kernel.run_ramp_rule(coefficients, self._series, after_trigger, masks)
        else:
            sigmoid = transition is not None
            kernel.run_threshold_rule(coefficients, self._series, sigmoid, after_trigger, masks)
        return grid.trimmed(masks, draws.count)

    def _coefficients(self, draws: Draws, start: Floats) -> Singles:
        step, shape = self._grid.step, self._threshold.shape(draws)
        lanes = draws.count + -draws.count % LANES
        padded = np.zeros((kernel.WEIGHTS + self._series.shape[1], lanes), np.float32)
        rows = padded[:, : draws.count]
        rows[kernel.START], rows[kernel.LEVEL] = start / step, shape.level / step
        if shape.rise is not None:
            rows[kernel.RISE] = shape.rise / step
        if shape.ramp is not None:
            rows[kernel.ORIGIN], rows[kernel.RATE] = self._ramp_in_steps(*shape.ramp)
        if shape.centre is not None and shape.timescale is not None:
            rows[kernel.ORIGIN] = (self._grid.age[0] - shape.centre) / shape.timescale
            rows[kernel.RATE] = step / shape.timescale
        weights = self._mixture.weights(draws, draws.get(AMPLITUDE))
        for row, weight in enumerate(weights, kernel.WEIGHTS):
            rows[row] = weight
        if shape.slope is not None:
            rows[-1] = shape.slope
        return padded

    def _ramp_in_steps(self, start: Floats, end: Floats) -> tuple[Floats, Floats]:
        """The step at which each ramp starts, and its share per step.

        A step is a ramp from the last age before it to the next, which single precision holds exactly.
        """
        age, step, is_step = self._grid.age, self._grid.step, start == end
        last_before = np.searchsorted(-age, -start) - 1
        origin = np.where(is_step, last_before, (age[0] - start) / step)
        return origin, step / np.where(is_step, step, start - end)

    def _volume(self, masks: Masks, start: Floats) -> Floats:
        volume = np.empty((len(self._grid.age), len(start)))
        kernel.fill_volume(
            masks, np.array(start, float), float(self._grid.step), DEGLACIATION_KYR, volume
        )
        return volume

    def _moving_threshold(self, draws: Draws) -> Floats:
        limit = self._threshold.shape(draws).at(self._grid.age).T.copy()
        weights = self._mixture.weights(draws, draws.get(AMPLITUDE))
        for weight, row in zip(weights, self._mixture.rows, strict=True):
            limit -= row[:, None] * weight
        return limit
