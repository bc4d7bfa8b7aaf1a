"""The compiled pacing rule of Huybers & Wunsch (2005), for 64 draws at once.

Volumes are in time steps' worth of growth, which keeps them exact in single precision.
"""

from functools import partial

import numpy as np

from paleopace.core.arrays import Floats, Singles
from paleopace.core.compiled import kernel, uncached_kernel
from paleopace.core.lanes import LANES, aligned, load, repeat, store, where
from paleopace.core.math_kernel import exp
from paleopace.models.trigger_kernel import WORD, Masks

# Rows of the coefficients. The background threshold is LEVEL plus a share of RISE. For a sigmoid
# that is 1 / (1 + odds), with odds = exp(ORIGIN - RATE * step). For a ramp it is
# RATE * (step - ORIGIN), held within 0 and 1. The forcing's weights follow.
START, LEVEL, RISE, ORIGIN, RATE, WEIGHTS = range(6)


@kernel
def run_threshold_rule(
    coefficients: Singles, series: Singles, sigmoid: bool, after_trigger: np.float32, masks: Masks
) -> None:
    """Fill `masks` with the triggers of each column of `coefficients`.

    The threshold is the background minus the weighted columns of `series`. The volume counts up
    from a negative `after_trigger` during a deglaciation, and is not tested then. The number of
    draws is a multiple of LANES.
    """
    _run(coefficients, series, sigmoid, False, after_trigger, masks)


@kernel
def run_ramp_rule(
    coefficients: Singles, series: Singles, after_trigger: np.float32, masks: Masks
) -> None:
    """The same for a ramp. It is compiled apart, so that the other thresholds do not pay for it."""
    _run(coefficients, series, False, True, after_trigger, masks)


@partial(uncached_kernel, forceinline=True)
def _run(
    coefficients: Singles,
    series: Singles,
    sigmoid: bool,
    ramp: bool,
    after_trigger: np.float32,
    masks: Masks,
) -> None:
    own = aligned(np.zeros((len(coefficients) + 2) * LANES, np.float32))
    scratch = own[len(coefficients) * LANES :]
    restart, almost_zero = repeat(after_trigger), repeat(np.float32(-1e-3))
    draws, used = masks.shape[1], np.empty(series.shape[1], np.uint64)
    zero, one = repeat(np.float32(0)), repeat(np.float32(1))

    for first in range(0, draws, LANES):
        for row in range(WEIGHTS):
            store(own, row * LANES, load(coefficients, row * draws + first))
        terms = 0  # columns of `series` on which any of these draws has a weight
        for k in range(series.shape[1]):
            store(own, (WEIGHTS + terms) * LANES, load(coefficients, (WEIGHTS + k) * draws + first))
            used[terms], weighted = k, False
            for lane in range(LANES):
                weighted |= own[(WEIGHTS + terms) * LANES + lane] != 0
            terms += weighted
        volume = load(own, START * LANES)
        if sigmoid:
            for lane in range(LANES):
                scratch[lane] = exp(-np.float64(own[RATE * LANES + lane]))
        decay = odds = load(scratch, 0)
        for word in range(len(masks)):
            if sigmoid:  # within a word the odds follow by recurrence
                for lane in range(LANES):
                    fall = np.float64(own[RATE * LANES + lane]) * (word * WORD)
                    scratch[lane] = exp(min(max(own[ORIGIN * LANES + lane] - fall, -30.0), 80.0))
                odds = load(scratch, 0)
            bits = repeat(np.uint32(0))
            for bit in range(WORD):
                limit = load(own, LEVEL * LANES)
                if sigmoid:
                    limit = limit + load(own, RISE * LANES) / (odds + 1)
                    odds = odds * decay
                if ramp:
                    elapsed = repeat(np.float32(word * WORD + bit)) - load(own, ORIGIN * LANES)
                    share = elapsed * load(own, RATE * LANES)
                    share = where(share > one, one, where(share > zero, share, zero))
                    limit = limit + load(own, RISE * LANES) * share
                for k in range(terms):
                    forcing = series[np.uint64(word * WORD + bit), used[k]]
                    limit = limit - load(own, (WEIGHTS + k) * LANES) * forcing
                triggered = volume > where(limit > almost_zero, limit, almost_zero)
                volume = where(triggered, restart, volume + 1)
                bits = where(triggered, bits | (1 << bit), bits)
            store(masks, word * draws + first, bits)


@kernel
def fill_volume(masks: Masks, start: Floats, step: float, fall: float, volume: Floats) -> None:
    """The (steps, draws) volumes that follow from the triggers, with falls that last `fall` kyr."""
    clock, rate = start.copy(), np.zeros(len(start))  # the clock counts up from -fall in a fall
    for t in range(len(volume)):
        word, bit, row = masks[t // WORD], np.uint32(1 << t % WORD), volume[t]
        for d in range(len(start)):
            now, falling, triggered = clock[d], rate[d], (word[d] & bit) != 0
            row[d] = now * falling if now < 0 else now
            rate[d] = now * (-1 / fall) if triggered else falling
            clock[d] = (-fall if triggered else now) + step
