"""A bottom-level acceleration structure (BLAS): a mesh's vertices and elements, and the BVH over them."""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import pointer
from viewer.kernels.records import Address, Int, StoredVec3, dtype_of


class Blas:
    vertices: Address
    vertex_bytes: Int  # 12 for float32, 24 for float64
    elements: Address  # int32 vertex rows
    corners: Int  # in each element: 1, 2 or 3
    count: Int  # of elements
    nodes: Address
    order: Address
    root: Int
    stack_size: Int
    centre: StoredVec3


BLAS = dtype_of(Blas)


@inlined
def vertex_at(blas: Blas, row: Int) -> tuple[float, float, float]:
    address = blas.vertices + row * blas.vertex_bytes
    if blas.vertex_bytes == 12:
        narrow = pointer(address, np.float32)
        return np.float64(narrow[0]), np.float64(narrow[1]), np.float64(narrow[2])
    wide = pointer(address, np.float64)
    return wide[0], wide[1], wide[2]


@inlined
def corner_at(blas: Blas, element: Int, corner: Int) -> tuple[float, float, float]:
    return vertex_at(blas, np.int64(pointer(blas.elements, np.int32)[element * blas.corners + corner]))
