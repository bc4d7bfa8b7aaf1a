"""Summing over the hidden chain of a record, and drawing its paths."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from paleopace.core.arrays import Floats, Integers
from paleopace.core.lanes import LANES
from paleopace.data.binned import BinnedRecord
from paleopace.likelihoods import record_kernel as kernel
from paleopace.likelihoods.record_chains import Chain, age_chain, cycle_chain, draw_states
from paleopace.models.runs import RunFormat, Runs
from paleopace.parameters.owner import Draws


class Noise(NamedTuple):
    """The draws as the kernels read them."""

    line: Floats
    carry: Floats
    sharpness: Floats

    def take(self, draws: slice | np.ndarray) -> "Noise":
        return Noise(*(np.ascontiguousarray(table[:, draws]) for table in self))


class Bins:
    """A record's bins, oldest first.

    Attributes
    ----------
    y, u
        The standardised values, and the bins' places from -1 at the old end of the window to 1.
    gaps, kind, counts
        The distinct distances in bins to the next older bin, with 0 for the oldest; which of them
        each bin has; and how many bins have each.
    """

    def __init__(self, record: BinnedRecord) -> None:
        self.y = record.ice[::-1].copy()
        self.u = 2 * (record.window.old - record.age[::-1]) / record.window.length - 1
        self.gaps, self.kind, self.counts = np.unique(
            np.append(0, np.diff(record.number)[::-1]), return_inverse=True, return_counts=True
        )

    def noise(self, curve: Floats, draws: Draws) -> Noise:
        """Its gain is NaN for a curve that is not finite."""
        centre, inverse = kernel.moments(curve)
        line = np.array([draws["level"], draws["trend"], draws["scale"] * inverse, centre])
        memory, noise = np.array([draws["memory"], draws["noise"]], float)
        return Noise(line, *kernel.noise_terms(memory, noise, self.gaps))

    def log_along(self, curve: Floats, place: Integers, noise: Noise) -> Floats:
        return kernel.along_one_path(curve, place.copy(), self.y, self.u, self.kind, *noise)

    def log_red_noise(self, draws: Draws) -> Floats:
        """The log likelihood with no model."""
        flat = np.zeros((1, draws.count))
        noise = self.noise(flat, draws)
        log_product = self.log_along(flat, np.zeros(len(self.y), np.int64), noise)
        return log_product + kernel.log_normalisation(noise.sharpness, self.counts)


class Passes(Bins):
    """The passes over one record, for the runs of one model. Threads share it."""

    def __init__(self, record: BinnedRecord, form: RunFormat) -> None:
        super().__init__(record)
        self._record, self._bins = record, (self.y, self.u, self.kind)
        self._cyclic, grid = form.output == "cycle", form.grid
        scored = np.flatnonzero(grid.is_scored)
        self._scored = slice(scored[0], scored[-1] + 1)
        self._ages = age_chain(record, grid.age[self._scored], grid.step, self.gaps)
        # With exact ages, or an infinite correlation length, each path stays in one state.
        self.still = not self._cyclic and not self._ages.moves[:, 1:].any()
        rarest = self._ages.moves[self._ages.moves > 0].min()
        self._single = self._cyclic or rarest > 1 / kernel.SINGLE_RANGE

    def chain(self, runs: Runs) -> Chain:
        if self._cyclic:
            assert runs.cycle is not None
            return cycle_chain(self._record, runs.cycle, self.gaps)
        assert runs.volume is not None
        return self._ages._replace(curve=np.ascontiguousarray(runs.volume[self._scored], float))

    def log_likelihood(self, chain: Chain, draws: Draws) -> Floats:
        """Summed over all paths. A run that is not finite has a likelihood of 0."""
        noise = self.noise(chain.curve, draws)
        if len(chain.start) == 1:
            log_sum = self.log_along(chain.curve, chain.place[:, 0], noise)
        elif self.still:
            log_sum = logsumexp(self._log_by_state(chain, noise), axis=0)
        else:
            log_sum = self._forward(chain, noise)
        log_sum += kernel.log_normalisation(noise.sharpness, self.counts)
        return np.where(np.isnan(noise.line[kernel.GAIN]), -np.inf, log_sum)

    def predictions(self, chain: Chain, noise: Noise, path: Integers) -> Floats:
        """level + trend u + scale v along each draw's path of states, as a (bins, draws) table."""
        rows = np.take_along_axis(chain.place, path, axis=1)
        return self.predicted(np.take_along_axis(chain.curve, rows, axis=0), self.u[:, None], noise)

    def prior_paths(self, chain: Chain, rng: np.random.Generator) -> Integers:
        """A (bins, draws) table of states, which takes no notice of the values."""
        draws, states = chain.curve.shape[1], np.arange(len(chain.start))[:, None]
        path = [draw_states(np.tile(chain.start[:, None], draws), rng)]
        for gap in self.kind[1:]:
            path.append(draw_states(chain.chance(gap, path[-1], states), rng))
        return np.array(path)

    def posterior_paths(self, chain: Chain, noise: Noise, rng: np.random.Generator) -> Integers:
        """The same given the values, by forward filtering and backward sampling."""
        if self.still:
            log_weight = self._log_by_state(chain, noise)
            state = draw_states(np.exp(log_weight - log_weight.max(axis=0)), rng)
            return np.tile(state, (len(self.y), 1))
        tiles = [slice(first, first + LANES) for first in range(0, chain.curve.shape[1], LANES)]
        return np.hstack([self._backward(chain.take(x), noise.take(x), rng) for x in tiles])

    def _forward(self, chain: Chain, noise: Noise) -> Floats:
        """In single precision, and again in double for the draws that need its range."""
        log_sum, margin = np.zeros((2, chain.curve.shape[1]))
        if self._single:
            log_sum, margin = kernel.forward_single(tuple(chain), self._bins, tuple(noise))
        again = np.flatnonzero(~(margin > kernel.CLEAR_OF_FLOOR))
        if len(again):
            weights = np.empty((1, len(chain.start), LANES))
            log_sum[again] = kernel.forward_double(
                tuple(chain.take(again)), self._bins, tuple(noise.take(again)), weights
            )
        return log_sum

    def _log_by_state(self, chain: Chain, noise: Noise) -> Floats:
        log_products = [self.log_along(chain.curve, place, noise) for place in chain.place.T]
        return np.array(log_products) + np.log(chain.start)[:, None]

    def _backward(self, chain: Chain, noise: Noise, rng: np.random.Generator) -> Integers:
        draws, states = np.arange(chain.curve.shape[1]), np.arange(len(chain.start))[:, None]
        weights = np.empty((len(self.y), len(states), LANES))
        kernel.forward_double(tuple(chain), self._bins, tuple(noise), weights)
        weights = weights[:, :, : len(draws)]

        def residuals(i: int) -> Floats:
            return self.y[i] - self.predicted(chain.curve[chain.place[i]], self.u[i], noise)

        path = [draw_states(weights[-1], rng)]
        for i in range(len(self.y) - 1, 0, -1):
            gap, state = self.kind[i], path[-1]
            innovation = residuals(i)[state, draws] - noise.carry[gap] * residuals(i - 1)
            density = (1 + (innovation * noise.sharpness[gap]) ** 2) ** -4
            path.append(
                draw_states(weights[i - 1] * chain.chance(gap, states, state) * density, rng)
            )
        return np.array(path[::-1])

    @staticmethod
    def predicted(curve: Floats, u: Floats | float, noise: Noise) -> Floats:
        """level + trend u + scale v, for values of the curve that is not yet standardised."""
        level, trend, gain, centre = noise.line
        return level + trend * u + gain * (curve - centre)
