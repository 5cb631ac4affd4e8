"""Points and directions as four float64 lanes: x, y, z and 0."""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer
from viewer.kernels.records import Address, Int, Numbers
from viewer.kernels.simd.functions import absolute, make_vector, shuffle
from viewer.kernels.simd.types import Triple, Vec3


@inlined
def vector_at(address: Address, step: Int) -> Vec3:
    x, y = pointer(address, np.float64)[0], pointer(address + step, np.float64)[0]
    return make_vector((x, y, pointer(address + 2 * step, np.float64)[0], 0.0))


@inlined
def columns_of(matrices: Address, number: Int) -> tuple[Vec3, Vec3, Vec3, Vec3]:
    """The three axes and the position of one of the float64 transforms (n, 4, 4)."""
    first = matrices + 128 * number
    return (
        vector_at(first, 32),
        vector_at(first + 8, 32),
        vector_at(first + 16, 32),
        vector_at(first + 24, 32),
    )


@inlined
def matrix_times(columns: Numbers, vector: Vec3 | Triple) -> Vec3:
    """A 3x3 matrix, stored as three columns of four lanes, times a vector."""
    return load(columns, 0, 4) * vector[0] + load(columns, 4, 4) * vector[1] + load(columns, 8, 4) * vector[2]


@inlined
def dot(a: Vec3, b: Vec3) -> float:
    products = a * b
    return products[0] + products[1] + products[2]


@inlined
def cross(a: Vec3, b: Vec3) -> Vec3:
    turned = a * shuffle(b, b, "1203") - b * shuffle(a, a, "1203")
    return shuffle(turned, turned, "1203")


@inlined
def magnitude(a: Vec3) -> float:
    """|x| + |y| + |z|: a cheap bound on the length, for sizing rounding errors."""
    sizes = absolute(a)
    return sizes[0] + sizes[1] + sizes[2]
