"""Points and directions as four float64 lanes: x, y, z and 0."""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import absolute, lanes, shuffle
from viewer.kernels.memory import pointer


@inlined
def vector_at(address: int, step: int) -> Any:
    x, y = pointer(address, np.float64)[0], pointer(address + step, np.float64)[0]
    return lanes((x, y, pointer(address + 2 * step, np.float64)[0], 0.0))


@inlined
def columns_of(matrices: Any, number: int) -> tuple[Any, Any, Any, Any]:
    """The three axes and the position of one of the transforms (n, 4, 4)."""
    x, y = _column(matrices, number, 0), _column(matrices, number, 1)
    return x, y, _column(matrices, number, 2), _column(matrices, number, 3)


@inlined
def _column(matrices: Any, number: int, column: int) -> Any:
    return lanes((matrices[number, 0, column], matrices[number, 1, column], matrices[number, 2, column], 0.0))


@inlined
def dot(a: Any, b: Any) -> float:
    products = a * b
    return products[0] + products[1] + products[2]


@inlined
def cross(a: Any, b: Any) -> Any:
    turned = a * shuffle(b, b, "1203") - b * shuffle(a, a, "1203")
    return shuffle(turned, turned, "1203")


@inlined
def magnitude(a: Any) -> float:
    """|x| + |y| + |z|: a cheap bound on the length, for sizing rounding errors."""
    sizes = absolute(a)
    return sizes[0] + sizes[1] + sizes[2]
