"""Elementary functions in plain arithmetic. Unlike the C library's, they can be vectorised."""

import math

import numpy as np

from paleopace.core.compiled import inlined

LN_2 = math.log(2)
# Taylor coefficients, highest first. Worked out in a loop, each would compile to a slow division.
_OF_EXP = tuple(1 / math.factorial(order) for order in range(10, -1, -1))
_OF_SINE = tuple(1 / math.factorial(order) for order in range(15, 0, -2))


@inlined
def exp(x: float) -> float:
    """exp(x) to about 1e-12 for x up to 700, and 0 below -700."""
    limited = max(x, -700.0)
    whole = np.floor(limited * (1 / LN_2) + 0.5)
    y = limited - whole * LN_2
    series = 0.0
    for coefficient in _OF_EXP:
        series = coefficient + series * y
    power_of_two = np.int64((np.int64(whole) + 1023) << 52).view(np.float64)
    return series * power_of_two if x > -700 else 0.0


@inlined
def log(x: float) -> float:
    """log(x) to about 1e-12, for x above 1e-300."""
    bits = np.float64(x).view(np.int64)
    whole = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a factor between sqrt(1/2) and sqrt(2)
    factor = np.int64(bits - (whole << 52)).view(np.float64)
    s = (factor - 1) / (factor + 1)
    series = 0.0
    for odd in range(13, 0, -2):
        series = 2 / odd + series * (s * s)
    return whole * LN_2 + s * series


@inlined
def sine(x: float) -> float:
    """sin(x) to about 1e-11, for x within a quarter turn of 0."""
    series = 0.0
    for coefficient in _OF_SINE:
        series = coefficient - series * (x * x)
    return x * series
