"""Lower bounds on the distance to what a node's boxes hold."""

import numpy as np

from viewer.kernels.bvh.extents import slot_extents
from viewer.kernels.bvh.nodes import HIGH_PLANES, WIDTH, Node
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load
from viewer.kernels.records import Numbers
from viewer.kernels.simd.functions import absolute, broadcast, convert, maximum
from viewer.kernels.simd.types import Float64x8, Vec3


@inlined
def squared_gaps(node: Node, x: Vec3, y: Vec3, z: Vec3, offset: Vec3, half_size: Vec3) -> Float64x8:
    """From a box about the origin to the axis-aligned box around each transformed one (Arvo 1990)."""
    (middle_x, half_x), (middle_y, half_y), (middle_z, half_z) = (
        slot_extents(node, 0),
        slot_extents(node, 1),
        slot_extents(node, 2),
    )
    total = broadcast(0.0, 8)
    for axis in range(3):
        middle = middle_x * x[axis] + middle_y * y[axis] + middle_z * z[axis] + offset[axis]
        half = half_x * abs(x[axis]) + half_y * abs(y[axis]) + half_z * abs(z[axis])
        gap = maximum(absolute(middle) - half - half_size[axis], 0.0)
        total = total + gap * gap
    return total


@inlined
def squared_gaps_to_point(node: Node, point: Vec3, padding: float) -> Float64x8:
    """For a point in the BVH's own frame, measured from its centre."""
    total = broadcast(0.0, 8)
    for axis in range(3):
        below = convert(load(node.planes, WIDTH * axis, 8), np.float64) - (point[axis] + padding)
        above = convert(load(node.planes, WIDTH * axis + HIGH_PLANES, 8), np.float64) - (
            point[axis] - padding
        )
        gap = maximum(maximum(below, -above), 0.0)
        total = total + gap * gap
    return total


@inlined
def box_gaps(node: Node, low: Numbers, high: Numbers) -> Float64x8:
    """The largest gap along any axis to a box in the BVH's frame, and 0 where they overlap."""
    gap = broadcast(0.0, 8)
    for axis in range(3):
        below = convert(load(node.planes, WIDTH * axis, 8), np.float64) - high[axis]
        above = convert(load(node.planes, WIDTH * axis + HIGH_PLANES, 8), np.float64) - low[axis]
        gap = maximum(maximum(below, -above), gap)
    return gap
