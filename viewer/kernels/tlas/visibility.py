"""Which elements of an object are hidden, and which sides of its triangles are drawn."""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import pointer
from viewer.kernels.records import Int
from viewer.kernels.tlas.layout import ShapeRecord, Tlas


@inlined
def is_hidden(tlas: Tlas, object_id: Int, corners: Int, element: Int) -> bool:
    """For a point, a line or a triangle, by its number of corners."""
    if not tlas.hidden:
        return False
    mask = pointer(tlas.hidden, np.int64)[3 * object_id + corners - 1]
    return mask != 0 and pointer(mask, np.uint8)[element] != 0


@inlined
def material_of(shape: ShapeRecord, triangle: Int) -> Int:
    """Its index among the mesh's materials, or -1."""
    return np.int64(pointer(shape.material_of, np.int32)[triangle]) if shape.material_of else 0


@inlined
def is_single_sided(shape: ShapeRecord, triangle: Int) -> bool:
    return (
        shape.single_sided != 0
        and pointer(shape.single_sided, np.uint8)[material_of(shape, triangle) + 1] != 0
    )
