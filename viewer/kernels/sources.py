"""A mesh's vertices, elements and tree as one record of addresses, whatever its float type."""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import pointer

SOURCE = np.dtype(
    [
        ("vertices", np.int64),
        ("vertex_bytes", np.int64),  # 12 for float32, 24 for float64
        ("elements", np.int64),
        ("corners", np.int64),  # in each element: 1, 2 or 3
        ("count", np.int64),  # of elements
        ("nodes", np.int64),
        ("order", np.int64),
        ("root", np.int64),
        ("stack_size", np.int64),
        ("centre", np.float64, 4),
    ]
)


@inlined
def vertex_at(source: Any, row: int) -> tuple[float, float, float]:
    address = source.vertices + row * source.vertex_bytes
    if source.vertex_bytes == 12:
        narrow = pointer(address, np.float32)
        return np.float64(narrow[0]), np.float64(narrow[1]), np.float64(narrow[2])
    wide = pointer(address, np.float64)
    return wide[0], wide[1], wide[2]


@inlined
def corner_at(source: Any, element: int, corner: int) -> tuple[float, float, float]:
    return vertex_at(source, np.int64(pointer(source.elements, np.int32)[element * source.corners + corner]))
