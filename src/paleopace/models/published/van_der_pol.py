"""Crucifix's (2012) oscillator, which the orbit only synchronises."""

import math

from paleopace.models.rule import Rule
from paleopace.parameters.priors import LogUniform


class VanDerPol(Rule):
    """tau dx/dt = -(y + beta + gP P + gT T) and tau dy/dt = 30 (x - y^3 / 3 + y), where x is the ice
    volume. The trigger is y rising through 0. It starts in glaciation, with x = x0 and y on its
    lower branch."""

    inputs = {"p": "Precession", "t": "Tilt"}
    longest_step = 0.25  # y jumps between its branches in about tau / 10
    citation = "Crucifix (2012), Phil. Trans. R. Soc. A 370, 1140"
    source_checked = (
        "Read from the author's code, and checked against its unforced period. No run was at hand,"
        " so the span and start of the published run are paleopace's choice. The author's inputs are"
        " scaled nearly, but not exactly, as these are, and its ages turn on both, so they are not"
        " the author's."
    )
    published_span = (0, 1000)
    published_values = {"x0": 0, "tau": 36.2, "beta": 0.75, "gP": 0.6, "gT": 0.6}
    priors = {
        "x0": (-2 / 3, 2 / 3),
        "tau": LogUniform.around(36.2),
        "beta": (0, 1.5),
        "gP": (0, 1.2),
        "gT": (0, 1.2),
    }

    def start(self, age: float, dt: float) -> None:
        self.volume, self.slow, self.fast = self.x0, 0.5 * dt / self.tau, 30 * dt / self.tau
        angle = math.acos(min(max(-1.5 * self.x0, -1.0), 1.0))
        self.y = -2 * math.cos(angle / 3)  # where dy/dt = 0

    def step(self, age: float, dt: float) -> bool:
        """x takes half a step on each side of y's, which is implicit because y is stiff."""
        y = self.y
        x = self.volume - self.slow * (y + self.beta + self.gP * self.p + self.gT * self.t)
        self.y += self.fast * (x + y - y * y * y * (1 / 3)) / (1 + 0.5 * self.fast * (y * y - 1))
        melt = self.gP * self.p_end + self.gT * self.t_end
        self.volume = x - self.slow * (self.y + self.beta + melt)
        return y < 0 <= self.y
