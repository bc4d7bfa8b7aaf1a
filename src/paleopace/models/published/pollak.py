"""Pollak et al.'s (2026) model, in metres of sea level."""

from paleopace.models.published.shared import RAMP_PRIORS, Ramp, RungeKutta
from paleopace.parameters.priors import LogUniform


class Pollak2026(RungeKutta, Ramp):
    """With J = aP P + aT T, dv/dt = a_g - J in glaciation, and -J - v / tau_d in deglaciation, which
    is triggered when v J + v > v0 and v J > v1, and ends when both are below. v0 goes linearly from
    v01 at the age t1 to v02 at t2 (at once, if t2 is the older). It starts in glaciation with
    v = start_share v02."""

    inputs = {"p": "Precession", "t": "Tilt"}
    citation = "Pollak et al. (2026), Clim. Past 22, 675"
    source_checked = (
        "Read from the authors' code. The published values give an independent run that has the"
        " authors' misfit to sea level."
    )
    published_span = (0, 2600)
    published_values = {
        "start_share": 27.111072 / 125.113257, "aP": 0.5361307, "aT": 0.4586772, "a_g": 0.7691545,
        "tau_d": 6.919653, "v01": -0.34492, "v02": 125.113257, "v1": 12.655056, "t1": 2290.763,
        "t2": 546.086,
    }  # fmt: skip
    priors = {
        "start_share": (0, 1),
        "aP": (0, 1.07),
        "aT": (0, 0.92),
        "a_g": (0, 1.54),
        "tau_d": LogUniform.around(6.92),
        "v01": (-10, 125),  # the published value is near zero, which gives no scale
        "v02": LogUniform.around(125),
        "v1": (-25.3, 25.3),
        **RAMP_PRIORS,
    }
    melting: float

    def start(self, age: float, dt: float) -> None:
        self.volume, self.decay = self.start_share * self.v02, 1 / self.tau_d
        self.start_ramp(self.t1, self.t2)

    def melt(self, part: float) -> float:
        at_start = self.aP * self.p + self.aT * self.t
        return self.between(at_start, self.aP * self.p_end + self.aT * self.t_end, part)

    def rate(self, volume: float, age: float, part: float) -> float:
        return (-volume * self.decay if self.melting else self.a_g) - self.melt(part)

    def step(self, age: float, dt: float) -> bool:
        self.threshold = self.on_ramp(self.v01, self.v02, age)
        pace = self.volume * self.melt(0.0)
        full, warm = pace + self.volume > self.threshold, pace > self.v1
        triggered = full and warm and not self.melting
        self.melting = full if full == warm else self.melting != 0
        self.advance_volume(age, dt)
        return triggered
