"""The eight boxes of a node in float64, for queries that transform them."""

import numpy as np

from viewer.kernels.bvh.nodes import HIGH_PLANES, WIDTH, Node
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import convert
from viewer.kernels.simd.types import Float64x8


@inlined
def slot_extents(node: Node, axis: Int) -> tuple[Float64x8, Float64x8]:
    """The middle and the half size of each along an axis."""
    low = convert(load(node.planes, WIDTH * axis, 8), np.float64)
    high = convert(load(node.planes, WIDTH * axis + HIGH_PLANES, 8), np.float64)
    return (low + high) * 0.5, (high - low) * 0.5
