"""Which elements of an object are hidden, and how its triangles are drawn."""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import pointer, record
from viewer.kernels.records import Address, Int
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, ShapeRecord, Tlas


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
    return _material_flag(shape, shape.single_sided, triangle)


@inlined
def is_translucent(tlas: Tlas, object_id: Int, triangle: Int) -> bool:
    shape = record(record(tlas.instances, INSTANCE, object_id).shape, SHAPE, 0)
    is_see_through = pointer(tlas.see_through, np.uint8)[object_id] != 0
    return is_see_through or _material_flag(shape, shape.translucent, triangle)


@inlined
def _material_flag(shape: ShapeRecord, flags: Address, triangle: Int) -> bool:
    return flags != 0 and pointer(flags, np.uint8)[material_of(shape, triangle) + 1] != 0
