"""The time steps of a run, and the spans that are run, scored and standardised."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from paleopace.core.arrays import Booleans, Floats
from paleopace.core.errors import InputError
from paleopace.core.spans import Span
from paleopace.forcing.series import standard_span
from paleopace.models.trigger_kernel import WORD, Masks

DEGLACIATION_KYR = 10.0
# How long after a termination's onset each of its parts comes, in kyr.
DELAY = {"onset": 0.0, "midpoint": DEGLACIATION_KYR / 2, "end": DEGLACIATION_KYR}
MAX_STEP_KYR = 5.0
MAX_STEPS = 300_000


@dataclass(frozen=True)
class Grid:
    """The whole multiples of a time step, from the old end of a run to its young end.

    Attributes
    ----------
    run
        The span over which a model runs.
    scored
        The part of it whose triggers meet the data.
    standard
        The span over which the model's inputs have zero mean and unit variance.
    """

    run: Span
    scored: Span
    standard: Span
    step: float

    def __post_init__(self) -> None:
        if not 0 < self.step <= MAX_STEP_KYR:
            raise InputError(
                f"The time step must be above 0 and at most {MAX_STEP_KYR:g} kyr, not {self.step:g}."
            )
        steps = self.run.length / self.step
        if not 1 <= steps <= MAX_STEPS:
            raise InputError(
                f"The window {self.run} holds {steps:,.0f} time steps of {self.step:g} kyr;"
                f" 1 to {MAX_STEPS:,} are allowed."
            )

    @classmethod
    def over(cls, window: Span, step: float = 1.0) -> "Grid":
        """The usual grid: it runs and scores one window."""
        return cls(window, window, standard_span(window), step)

    def running_on_to(self, young: float) -> "Grid":
        """The same runs, continued to a younger age. Their past and their scores do not change."""
        return replace(self, run=Span(young, self.run.old))

    @cached_property
    def age(self) -> Floats:
        """The age of each step in ka, oldest first."""
        rounding = 1e-9
        oldest = math.floor(self.run.old / self.step + rounding)
        youngest = math.ceil(self.run.young / self.step - rounding)
        return np.arange(oldest, youngest - 1, -1, dtype=np.float64) * self.step

    @property
    def is_scored(self) -> Booleans:
        """For each step, whether it lies in the scored span."""
        return self.scored.holds(self.age.round(9))

    @property
    def words(self) -> int:
        return math.ceil(len(self.age) / WORD)

    def pack(self, triggered: Booleans) -> Masks:
        """Pack a (draws, steps) table of where each draw triggers."""
        padded = np.zeros((len(triggered), self.words * WORD), bool)
        padded[:, : len(self.age)] = triggered
        words = np.packbits(padded, axis=1, bitorder="little").view("<u4")
        return np.ascontiguousarray(words.T, dtype=np.uint32)

    def unpack(self, masks: Masks) -> Booleans:
        """The (draws, steps) table that masks stand for."""
        octets = np.ascontiguousarray(masks.T, dtype="<u4").view(np.uint8)
        return np.unpackbits(octets, axis=1, count=len(self.age), bitorder="little").view(bool)

    def trimmed(self, masks: Masks, draws: int) -> Masks:
        """Masks without the padding of a kernel: spare draws, and steps past the young end."""
        spare_steps = self.words * WORD - len(self.age)
        masks[-1] &= np.uint32((2**WORD - 1) >> spare_steps)
        return np.ascontiguousarray(masks[:, :draws])

    def only_scored(self, masks: Masks) -> Masks:
        """Masks without the triggers that lie outside the scored span."""
        if self.run == self.scored:
            return np.ascontiguousarray(masks)
        return masks & self.pack(self.is_scored[None])
