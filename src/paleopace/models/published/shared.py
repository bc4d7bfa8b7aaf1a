"""What several published models have in common. Neither class is a model by itself."""

from paleopace.models.rule import Rule
from paleopace.parameters.priors import PriorLike

# Wide enough for a short transition near 715 ka, and for one that takes two million years.
RAMP_PRIORS: dict[str, PriorLike] = {"t1": (700, 2600), "t2": (0, 1250)}


class RungeKutta(Rule):
    """A subclass defines `rate(self, volume, age, part)`: dv/dt when `part` of a step has passed."""

    volume: float

    def advance_volume(self, age: float, dt: float) -> None:
        """One step of the classical method of order 4."""
        volume, half = self.volume, 0.5 * dt
        first = self.rate(volume, age, 0.0)
        second = self.rate(volume + half * first, age - half, 0.5)
        third = self.rate(volume + half * second, age - half, 0.5)
        fourth = self.rate(volume + dt * third, age - dt, 1.0)
        self.volume = volume + dt * (1 / 6) * (first + 2 * (second + third) + fourth)

    @staticmethod
    def between(at_start: float, at_end: float, part: float) -> float:
        """A forcing is linear within a step."""
        return at_start + part * (at_end - at_start)


class Ramp(Rule):
    """A straight change between two ages: `transitions.progress`, without a division at each step."""

    def start_ramp(self, start: float, end: float) -> None:
        """Unless `end` is the younger, the change is a step at `start`."""
        self.ramp_end, self.ramp_rate = min(start, end), 1 / max(start - end, 1e-12)

    def on_ramp(self, early: float, late: float, age: float) -> float:
        return late + (early - late) * min(max((age - self.ramp_end) * self.ramp_rate, 0.0), 1.0)
