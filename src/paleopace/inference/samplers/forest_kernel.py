"""Drawing from trees of boxes, and their density. Points are columns.

The `nodes` of all the trees are in one table, where tree i has the rows roots[i] to roots[i + 1].
"""

import numpy as np

from paleopace.core.arrays import Floats, Integers
from paleopace.core.compiled import inlined, kernel
from paleopace.core.math_kernel import log
from paleopace.inference.samplers.tree_kernel import AXIS, BOX, CHILD, CUT, DENSITY, PROBABILITY

PRIOR_SHARE = 0.1  # drawn over the whole cube, whatever the trees say
EDGE_SLOPE = 0.1  # of the warp at a face, which so gets ten times its share of points
TOGETHER = 16  # points that descend a tree in step, so that their look-ups overlap


@kernel
def move_into_boxes(
    points: Floats, gaps: Floats, nodes: Floats, roots: Integers, shears: Floats, orders: Integers
) -> None:
    """Turn uniform points into draws from the trees, which come box by box.

    The running sums of exponential `gaps`, one more than there are points, stand for sorted uniform
    numbers that choose the boxes.
    """
    axes, total, end = len(points), 0.0, 0
    for gap in gaps:
        total += gap
    ahead, share = gaps[0], total * (1 - PRIOR_SHARE) / len(shears)
    for tree in range(len(shears)):
        first = end
        for node in range(roots[tree], roots[tree + 1]):
            ahead -= 0.0 if nodes[node, CHILD] else share * nodes[node, PROBABILITY]
            while ahead < 0 and end < points.shape[1]:
                for k in range(axes):
                    points[k, end] = (
                        nodes[node, BOX + k] + nodes[node, BOX + axes + k] * points[k, end]
                    )
                end += 1
                ahead += gaps[end]
        for axis in orders[tree]:  # each depends only on those before it
            _slide(points[axis, first:end], points, first, shears[tree, axis], -1.0)


@kernel
def sheared(points: Floats, shear: Floats) -> Floats:
    """Add to each coordinate its row of `shear` times the point, and that row's last entry; modulo 1."""
    result = np.empty(points.shape)
    for axis in range(len(points)):
        given, moved = points[axis], result[axis]
        for i in range(len(moved)):
            moved[i] = given[i]
        _slide(moved, points, 0, shear[axis], 1.0)
    return result


@inlined
def _slide(values: Floats, points: Floats, first: int, slopes: Floats, sign: float) -> None:
    for other in range(len(points)):
        slope, along = sign * slopes[other], points[other, first:]
        for i in range(len(values) if slope else 0):
            values[i] += slope * along[i]
    shift = sign * slopes[-1]
    for i in range(len(values) if shift else 0):
        values[i] = values[i] + shift - np.floor(values[i] + shift)


@kernel
def log_density(points: Floats, nodes: Floats, roots: Integers, shears: Floats) -> Floats:
    count, share = points.shape[1], (1 - PRIOR_SHARE) / len(shears)
    density, node = np.full(count, PRIOR_SHARE), np.empty(count, np.uint32)
    child, column = np.empty((2, len(nodes)), np.uint32)
    cut = np.empty(len(nodes))
    for tree in range(len(shears)):
        for i in range(roots[tree], roots[tree + 1]):  # a leaf leads to itself
            child[i] = roots[tree] + nodes[i, CHILD] if nodes[i, CHILD] else i
            column[i], cut[i] = nodes[i, AXIS] * count, nodes[i, CUT] if nodes[i, CHILD] else np.inf
        flat = sheared(points, shears[tree]).reshape(-1)
        node[:] = roots[tree]
        for first in range(0, count, TOGETHER):
            moved = np.uint32(1)
            while moved:
                moved = np.uint32(0)
                for i in range(np.uint64(first), np.uint64(min(first + TOGETHER, count))):
                    here = node[i]
                    node[i] = child[here] + np.uint32(flat[column[here] + i] >= cut[here])
                    moved = np.uint32(moved | (node[i] ^ here))
        for i in range(count):
            density[i] += share * nodes[node[i], DENSITY]
    for i in range(count):
        density[i] = log(density[i])
    return density


@kernel
def toward_the_edges(points: Floats) -> tuple[Floats, Floats]:
    """Map the cube onto itself so that its faces get more points; and the log of the Jacobian.

    The likelihood's narrowest peaks lie there: runs that a model can only just make, at the end of
    a prior's range.
    """
    unit, stretch = np.empty(points.shape), np.ones(points.shape[1])
    for k in range(len(points)):
        given, moved = points[k], unit[k]
        for i in range(len(stretch)):
            x = given[i]
            moved[i] = min(x * (EDGE_SLOPE + (1 - EDGE_SLOPE) * x * (3 - 2 * x)), 1.0)
            stretch[i] *= EDGE_SLOPE + (1 - EDGE_SLOPE) * 6 * x * (1 - x)
    for i in range(len(stretch)):
        stretch[i] = log(stretch[i])
    return unit, stretch
