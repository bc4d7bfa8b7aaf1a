"""Sums over a block of importance weights."""

import math

import numpy as np

from paleopace.core.arrays import Floats
from paleopace.core.compiled import summing_kernel
from paleopace.core.math_kernel import exp


@summing_kernel
def log_sums(
    log_weight: Floats, log_ratio: Floats, predicted: Floats, top: float, top_ratio: float
) -> tuple[float, float, float, float]:
    """The logs of the sums of w, w^2, w L and w `predicted`, given the largest log w and log L."""
    weights = squares = prior_squares = terminations = 0.0
    for i in range(len(log_weight)):
        # The floor keeps products clear of subnormal numbers, which are slow.
        weight = exp(max(log_weight[i] - top, -300.0))
        weights, squares = weights + weight, squares + weight * weight
        prior_squares += weight * exp(max(log_ratio[i] - top_ratio, -300.0))
        terminations += weight * predicted[i]
    return (
        math.log(weights) + top,
        math.log(squares) + 2 * top,
        math.log(prior_squares) + top + top_ratio,
        np.log(terminations) + top,
    )
