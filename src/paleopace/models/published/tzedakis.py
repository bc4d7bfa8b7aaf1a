"""Tzedakis et al.'s (2017) rule for which insolation peaks start an interglacial."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paleopace.core.arrays import Floats
from paleopace.core.errors import InputError
from paleopace.models.inputs import Input
from paleopace.models.published.shared import RAMP_PRIORS, Ramp

PEAK_KYR = 5  # a peak is the highest value within this time either side
SPREAD = 0.039  # half the standard deviation of the peaks, in GJ/m2


def latest_peak(energy: Floats) -> Floats:
    """At each kyr, youngest first, the height of the last peak so far, or 0 before the first."""
    padded = np.pad(energy, PEAK_KYR, constant_values=np.inf)
    peaks = np.flatnonzero(energy == sliding_window_view(padded, 2 * PEAK_KYR + 1).max(axis=1))
    return np.append(energy[peaks], 0)[np.searchsorted(peaks, np.arange(len(energy)))]


class Tzedakis2017(Ramp):
    """A peak of caloric summer insolation at 65N, in GJ/m2, starts an interglacial if its height
    plus discount times the kyr since the last start is over a threshold. That goes linearly from
    `early` at the age t1 to `late` at t2 (at once, if t2 is the older). A run begins `waited` kyr
    after a start. The trigger marks a termination's end. It has no volume, so it is scored only
    on events."""

    inputs = {"peak": Input("Caloric2017", transform=latest_peak, standardise=False)}
    trigger_dates = "end"
    longest_step = 1
    citation = "Tzedakis, Crucifix, Mitsui & Wolff (2017), Nature 542, 427"
    source_checked = (
        "Read from the authors' data, not their code. The insolation has the ages and heights of"
        " their peaks, and the published values give their interglacials after 1 Ma."
    )
    published_span = (0, 2633)
    published_values = {
        "waited": 0,
        "discount": 0.002107,
        "early": 6.02,
        "late": 6.14,
        "t1": 1550,
        "t2": 610,
    }
    priors = {
        "waited": (0, 100),
        "discount": (0, 0.004214),
        "early": (6.02 - SPREAD, 6.02 + SPREAD),
        "late": (6.14 - SPREAD, 6.14 + SPREAD),
        **RAMP_PRIORS,
    }

    @staticmethod
    def constants(*series: Floats) -> dict[str, float]:
        if not 5 < series[0].mean() < 7:
            raise InputError(
                "Tzedakis2017's thresholds are in GJ/m2, so its input must be caloric summer"
                " insolation in that unit, such as Caloric2017."
            )
        return {}

    def start(self, age: float, dt: float) -> None:
        self.last_start, self.tested = age + self.waited, self.peak
        self.start_ramp(self.t1, self.t2)

    def step(self, age: float, dt: float) -> bool:
        # Between whole kyr the input passes from one height to the next: wait until it is level.
        new = self.peak != self.tested and self.peak == self.peak_end
        energy = self.peak + self.discount * (self.last_start - age)
        triggered = new and energy > self.on_ramp(self.early, self.late, age)
        self.tested = self.peak if new else self.tested
        self.last_start = age if triggered else self.last_start
        return triggered
