"""One move of many Metropolis chains. Points are columns."""

import math

import numpy as np

from paleopace.core.arrays import Floats
from paleopace.core.compiled import kernel

FIRST_DONOR, SECOND_DONOR, SHARE, SURE_AXIS, LENGTH, AXES = range(6)  # rows of `chance`
SHARES = (0.1, 0.1, 0.3, 0.3, 1.0)  # of the axes, that a step may change


@kernel
def propose(
    unit: Floats, donors: Floats, chance: Floats, shortest: float, longest: float
) -> Floats:
    """Some steps change a few axes, and others follow a ridge or jump between peaks.

    `chance` holds uniform numbers, with a row more for each axis. A step is between exp(shortest)
    and exp(longest) of the difference of two donors.
    """
    axes, proposed = len(unit), np.empty(unit.shape)
    for i in range(unit.shape[1]):
        first = int(chance[FIRST_DONOR, i] * donors.shape[1])
        second = int(chance[SECOND_DONOR, i] * donors.shape[1])
        share, changes = SHARES[int(chance[SHARE, i] * len(SHARES))], 0
        chance[AXES + int(chance[SURE_AXIS, i] * axes), i] = 0
        for k in range(axes):
            changes += chance[AXES + k, i] < share
        length = math.exp(shortest + (longest - shortest) * chance[LENGTH, i])
        length = min(length / math.sqrt(changes), 1.0)
        for k in range(axes):
            step = (chance[AXES + k, i] < share) * length * (donors[k, first] - donors[k, second])
            # Wrapping round the cube keeps a step symmetric.
            proposed[k, i] = unit[k, i] + step - np.floor(unit[k, i] + step)
    return proposed
