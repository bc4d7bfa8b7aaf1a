"""Leloup & Paillard's (2022) model with a threshold that changes, in forms of our own."""

from paleopace.models.published.leloup import Leloup2022
from paleopace.models.published.shared import Ramp
from paleopace.models.transitions import RAMP, STEP, change_priors
from paleopace.parameters.priors import LogUniform

# Wider than Leloup2022's own. Given to that too, it lets "no change" make the shortest cycles.
WIDE_THRESHOLD = {"V0": LogUniform(1, 10)}


class Leloup2022Step(Leloup2022):
    """Leloup2022 with V0 multiplied by `early` before the age t0."""

    priors = Leloup2022.priors | WIDE_THRESHOLD | change_priors(STEP)
    transition = STEP

    def critical_volume(self, age: float) -> float:
        return self.V0 * self.early if age > self.t0 else self.V0


class Leloup2022Ramp(Leloup2022, Ramp):
    """Leloup2022 with V0 multiplied by a factor that rises from `early` to 1, linearly over `length`
    kyr centred on the age t0."""

    priors = Leloup2022.priors | WIDE_THRESHOLD | change_priors(RAMP)
    transition = RAMP
    start_ice = Leloup2022.start  # compiled code has no super()

    def start(self, age: float, dt: float) -> None:
        self.start_ramp(self.t0 + self.length / 2, self.t0 - self.length / 2)
        self.start_ice(age, dt)

    def critical_volume(self, age: float) -> float:
        return self.V0 * self.on_ramp(self.early, 1.0, age)
