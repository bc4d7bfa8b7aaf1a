"""Growing one tree, which cuts the unit cube into boxes and gives each box a probability.

A tree is a table of nodes. An inner node sends a point to child `CHILD`, or to the next one if its
coordinate `AXIS` is at least `CUT`. A leaf has no child. Each row ends with the node's box: its
lower corner, then its widths.
"""

import math

import numpy as np

from paleopace.core.arrays import Floats, Integers
from paleopace.core.compiled import inlined, summing_kernel
from paleopace.core.math_kernel import exp

CHILD, AXIS, CUT, PROBABILITY, DENSITY, BOX = range(6)
NEIGHBOURS = 0.25  # the share of a tree's points whose slant it follows
LEAST_SLANT = 0.25  # in standard deviations of one axis for each of the other
SMALLEST_SPLIT = 8  # a box with fewer points is left whole
SHRINKAGE = 10.0  # pretend points, spread evenly, that each split adds to the real ones
SMALLEST_WIDTH = 1e-7  # about the resolution of the single-precision models


@summing_kernel
def heaviest(log_weight: Floats, size: int, uniform: float) -> Integers:
    """The places of about `size` points: all above a level, and others in proportion to their weight.

    This is the resampling of Fearnhead & Clifford (2003, J. R. Stat. Soc. B 65, 887). The chosen
    points then count alike, so that no lucky draw shapes a tree alone.
    """
    weight, top = np.empty(len(log_weight)), -np.inf
    for value in log_weight:
        top = max(top, value)
    for i in range(len(weight)):
        weight[i] = exp(max(log_weight[i] - top, -600.0))
    size, level, heavy = min(size, len(weight)), np.inf, -1
    while True:
        before, heavy, rest = heavy, 0, 0.0
        for i in range(len(weight)):
            heavy += weight[i] >= level
            rest += 0.0 if weight[i] >= level else weight[i]
        if heavy <= before or heavy >= size:
            break
        level = rest / (size - heavy)

    chosen, count, due = np.empty(len(weight), np.int64), 0, uniform
    for i in range(len(weight)):
        due += min(weight[i] / level, 1.0)
        chosen[count] = i
        count, due = count + (due >= 1), due - (due >= 1)
    return chosen[:count]


@summing_kernel
def straightening_shear(points: Floats, order: Integers, centre: int) -> Floats:
    """The shear that lays the points near one of them along the axes. See `Tree`."""
    axes = len(points)
    shear, slopes = np.zeros((axes, axes + 1)), np.zeros((axes, axes))
    if axes < 2 or points.shape[1] <= 10 * axes:
        return shear
    near = _neighbours(points, centre)
    mean, covariance, spread, count = np.zeros(axes), np.zeros((axes, axes)), np.empty(axes), 0.0
    for i in range(len(near)):
        count += near[i]
    for j in range(axes):
        mine = points[order[j]]
        for i in range(len(near)):
            mean[j] += near[i] * mine[i] / count
        for k in range(j + 1):
            other, total = points[order[k]], 0.0
            for i in range(len(near)):
                total += near[i] * mine[i] * other[i]
            covariance[j, k] = covariance[k, j] = total / count - mean[j] * mean[k]
        covariance[j, j] += 1e-6
        spread[j], slopes[j, j] = math.sqrt(covariance[j, j]), 1.0

    # Gaussian elimination leaves minus the regression of each axis on those before it.
    for k in range(axes):
        for j in range(k + 1, axes):
            factor = covariance[j, k] / covariance[k, k]
            for column in range(axes):
                covariance[j, column] -= factor * covariance[k, column]
                slopes[j, column] -= factor * slopes[k, column]
    for j in range(axes):
        for k in range(j):
            if abs(slopes[j, k]) * spread[k] > LEAST_SLANT * spread[j]:
                shear[order[j], order[k]] = slopes[j, k]
                shear[order[j], axes] -= slopes[j, k] * mean[k]
    return shear


@inlined
def _neighbours(points: Floats, centre: int) -> Floats:
    """1 for the points nearest to one of them, and 0 for the others."""
    distance = np.zeros(points.shape[1])
    for k in range(len(points)):
        for i in range(len(distance)):
            distance[i] += (points[k, i] - points[k, centre]) ** 2
    low, high = 0.0, float(len(points))
    for _ in range(24):
        middle, inside = (low + high) / 2, 0
        for i in range(len(distance)):
            inside += distance[i] <= middle
        enough = inside >= max(10 * len(points), NEIGHBOURS * len(distance))
        low, high = (low, middle) if enough else (middle, high)
    for i in range(len(distance)):
        distance[i] = distance[i] <= high
    return distance


@summing_kernel
def grow_tree(points: Floats, chance: Floats) -> Floats:
    """Fit a tree to points, one per column. Each split takes a row of uniforms from `chance`.

    Each axis offers one random cut, and the one that best separates dense from sparse is taken.
    Trees grown on other random cuts hedge each other's edges (Geurts, Ernst & Wehenkel 2006).
    The points are left in another order.
    """
    axes = len(points)
    nodes = np.empty((2 * len(chance) + 1, BOX + 2 * axes))
    for column in range(nodes.shape[1]):
        nodes[0, column] = column in (PROBABILITY, DENSITY) or column >= BOX + axes
    members = np.empty((len(nodes), 2), np.int64)
    members[0, 0], members[0, 1] = 0, points.shape[1]
    count = 1
    for parent in range(len(nodes)):
        if parent == count or count == len(nodes):
            break
        start, stop = members[parent, 0], members[parent, 1]
        axis, lowest, probability, volume, cut = -1, 2.0, 0.0, 0.0, 0.0
        for k in range(axes if stop - start >= SMALLEST_SPLIT else 0):
            share, width = 0.25 + 0.5 * chance[count // 2, k], nodes[parent, BOX + axes + k]
            offered, along, below = nodes[parent, BOX + k] + width * share, points[k, start:], 0
            for i in range(stop - start):
                below += along[i] < offered
            mass = (below + SHRINKAGE * share) / (stop - start + SHRINKAGE)
            likeness = math.sqrt(mass * share) + math.sqrt((1 - mass) * (1 - share))
            if likeness < lowest and width > SMALLEST_WIDTH:
                axis, lowest, probability, volume, cut = k, likeness, mass, share, offered
        if axis < 0:
            continue

        middle = _partition(points, start, stop, axis, cut)
        for child in (count, count + 1):
            for column in range(nodes.shape[1]):
                nodes[child, column] = nodes[parent, column]
            nodes[child, PROBABILITY] *= probability
            nodes[child, DENSITY] *= probability / volume
            nodes[child, BOX + axes + axis] *= volume
            probability, volume = 1 - probability, 1 - volume
        nodes[count + 1, BOX + axis] = cut
        members[count, 0], members[count, 1] = start, middle
        members[count + 1, 0], members[count + 1, 1] = middle, stop
        nodes[parent, CHILD], nodes[parent, AXIS], nodes[parent, CUT] = count, axis, cut
        count += 2
    return nodes[:count]


@inlined
def _partition(points: Floats, start: int, stop: int, axis: int, cut: float) -> int:
    """Put first those of some points that lie below a cut, and say where the others start."""
    middle = np.uint64(start)
    for i in range(np.uint64(start), np.uint64(stop)):
        below = points[axis, i] < cut
        for k in range(len(points)):
            points[k, i], points[k, middle] = points[k, middle], points[k, i]
        middle += np.uint64(below)
    return int(np.int64(middle))
