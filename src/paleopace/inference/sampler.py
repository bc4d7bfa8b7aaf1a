"""Drawing and weighing blocks of parameters, in an order that threads cannot change."""

import math
from functools import partial
from zlib import crc32

import numpy as np

from paleopace.inference.forest import Forest
from paleopace.inference.likelihood import Likelihood
from paleopace.inference.weights import Candidates, Reservoir, Tally
from paleopace.parallel import ordered_map

BLOCK_DRAWS = 8192
BLOCK_WORDS = 2**21  # of trigger masks; long runs get smaller blocks
BLOCKS_AT_ONCE = 32
FIRST_PILOT = 4096
PILOT_RESERVOIR = 4096
TREE_DETAIL = 1.5  # points per tree, over the square root of the pilots' draws
# Pilots go on until they have made this many draws per standard deviation of a plain draw's
# likelihood. A pilot's own error cannot show the peaks that it has not yet found.
SEARCH_EFFORT = 1000


class Sampler:
    """Importance sampling of one likelihood. Each block has its own random stream."""

    def __init__(self, likelihood: Likelihood, seed: int) -> None:
        self._likelihood = likelihood
        self._key = (seed, crc32(likelihood.model.name.encode()))
        self._streams = 0
        self._block = max(256, min(BLOCK_DRAWS, BLOCK_WORDS // likelihood.grid.words // 64 * 64))
        self.axes = len(likelihood.model.free)
        self._proposal = Forest(self.axes)
        self.draws = 0

    def adapt(self, error: float, budget: int) -> tuple[Tally, bool]:
        """Fit the proposal on pilot rounds of doubling size, until more would not pay.

        Returns the last round, and whether the search was as thorough as the likelihood calls for.
        """
        pilot, size = Reservoir(self.axes, PILOT_RESERVOIR), FIRST_PILOT
        while True:
            last = self.sample(size, pilot)
            searched = self.draws >= SEARCH_EFFORT * math.sqrt(last.plain_variance)
            if searched and draws_needed(last, error) <= 3 * self.draws:
                return last, True
            size = self.draws
            if self.draws + size > budget or not self.axes:
                return last, searched
            if pilot.unit.size:
                points = min(round(TREE_DETAIL * math.sqrt(self.draws)), pilot.size // 2)
                self._proposal = Forest.fit(pilot, points, self._stream(self._next_streams(1)[0]))

    def sample(self, count: int, keep: Reservoir | None = None) -> Tally:
        """Make `count` fresh draws from the current proposal, and offer them to a reservoir."""
        tally = Tally()
        while left := min(count - tally.count, self._block * BLOCKS_AT_ONCE):
            sizes = [min(self._block, left - done) for done in range(0, left, self._block)]
            blocks = list(zip(self._next_streams(len(sizes)), sizes, strict=True))
            results = list(ordered_map(partial(self._weigh, keep), blocks))
            tally = sum((part for part, _ in results), tally)
            if keep is not None:
                keep.add([candidates for _, candidates in results if candidates])
        self.draws += count
        return tally

    def _weigh(
        self, keep: Reservoir | None, block: tuple[int, int]
    ) -> tuple[Tally, Candidates | None]:
        rng = self._stream(block[0])
        unit, log_density = self._proposal.draw(block[1], rng)
        log_ratio, terminations = self._likelihood(unit)
        log_weight = log_ratio - log_density
        tally = Tally.of(log_weight, log_ratio, terminations)
        return tally, None if keep is None else keep.candidates(unit, log_weight, rng)

    def _next_streams(self, count: int) -> range:
        self._streams += count
        return range(self._streams - count, self._streams)

    def _stream(self, number: int) -> np.random.Generator:
        return np.random.Generator(np.random.SFC64((number, *self._key)))


def draws_needed(tally: Tally, error: float) -> float:
    """How many draws like these give an error in log10 of their mean."""
    return tally.variance / (error * math.log(10)) ** 2
