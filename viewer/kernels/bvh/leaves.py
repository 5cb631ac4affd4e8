"""A leaf's triangles as the triangle test takes them: in float64, with one in each SIMD lane."""

from typing import Annotated

import numpy as np

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.nodes import LEAF_SIZE, leaf_range
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import Address, Int, Int32, Numbers, dtype_of
from viewer.kernels.simd.functions import convert, shuffle
from viewer.kernels.simd.types import Simd

AXIS_STEP = 3 * LEAF_SIZE
"""Between the axes in `Leaf.corners`."""


class Leaf:
    """Read it as a `flat_record`."""

    corners: Annotated[Numbers, np.float64, (3, 3, LEAF_SIZE)]  # by axis, and then by corner
    triangles: Annotated[Numbers, np.int32, LEAF_SIZE]
    used_lanes: Int32  # a bit for each
    object_id: Int32
    frame: Int  # in a single-level BVH, one object that stands for all with this one's transform


LEAF = dtype_of(Leaf)
LEAF_BYTES = LEAF.itemsize


@inlined
def find_triangles(leaf: Leaf, blas: Address, child: Int) -> None:
    """A short leaf repeats its last."""
    start, end = leaf_range(child)
    order = pointer(record(blas, BLAS, 0).order, np.int32)
    leaf.used_lanes = (1 << end - start) - 1
    for lane in range(LEAF_SIZE):
        leaf.triangles[lane] = order[min(start + lane, end - 1)]


@inlined
def gather_corners(leaf: Leaf, blas_address: Address) -> None:
    blas, triangles = record(blas_address, BLAS, 0), leaf.triangles
    vertices, elements, is_narrow = blas.vertices, pointer(blas.elements, np.int32), blas.vertex_bytes == 12
    a, b, c, d = 3 * triangles[0], 3 * triangles[1], 3 * triangles[2], 3 * triangles[3]
    for corner in range(3):
        at = (
            3 * elements[a + corner],
            3 * elements[b + corner],
            3 * elements[c + corner],
            3 * elements[d + corner],
        )
        if is_narrow:
            narrow_x, narrow_y, narrow_z = _transposed(pointer(vertices, np.float32), at)
            x, y, z = (
                convert(narrow_x, np.float64),
                convert(narrow_y, np.float64),
                convert(narrow_z, np.float64),
            )
        else:
            x, y, z = _transposed(pointer(vertices, np.float64), at)
        store(leaf.corners, LEAF_SIZE * corner, x)
        store(leaf.corners, LEAF_SIZE * corner + AXIS_STEP, y)
        store(leaf.corners, LEAF_SIZE * corner + 2 * AXIS_STEP, z)


@inlined
def _transposed(numbers: Numbers, at: tuple[Int, Int, Int, Int]) -> tuple[Simd, Simd, Simd]:
    """x, y and z of four vertices. They are read two numbers at a time, so never past the array's end."""
    even_xy = shuffle(load(numbers, at[0], 2), load(numbers, at[2], 2), "0123")
    odd_xy = shuffle(load(numbers, at[1], 2), load(numbers, at[3], 2), "0123")
    even_yz = shuffle(load(numbers, at[0] + 1, 2), load(numbers, at[2] + 1, 2), "0123")
    odd_yz = shuffle(load(numbers, at[1] + 1, 2), load(numbers, at[3] + 1, 2), "0123")
    return (
        shuffle(even_xy, odd_xy, "0426"),
        shuffle(even_xy, odd_xy, "1537"),
        shuffle(even_yz, odd_yz, "1537"),
    )
