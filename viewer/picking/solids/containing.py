"""Which world points lie inside the solids of objects, whatever is cut away or hidden of them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.runs import groups_of
from viewer.kernels.bvh.traversal import STACK_ENTRY
from viewer.kernels.memory import address_of
from viewer.kernels.proximity.enclosing import ENCLOSING_QUERY, find_enclosing
from viewer.kernels.records import one_record
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.solids.joining import joined_solids
from viewer.scene.solids.solid import is_inside, solid_of

_POINTS_AT_ONCE = 1 << 20
_MOST_PAIRS = 1 << 22
"""Of a point and an object, held at once."""


def object_contains(scene: Scene, number: int, points: Floats) -> Bools:
    """For points (n, 3)."""
    return _instances_contain(scene.shape_of(number), scene.world_from_object, np.array([number]), points)


def scene_contains(accelerator: Accelerator, points: Floats) -> Bools:
    """For points (n, 3) in C order, and the objects that can be hit."""
    mirror, inside, objects = accelerator.mirror, np.zeros(len(points), bool), _hittable(accelerator)
    matrices = mirror.world_from_object
    if len(objects) == 1:
        return _instances_contain(mirror.shapes[mirror.shape_ids[objects[0]]], matrices, objects, points)
    for pieces, mesh in joined_solids(mirror, objects):
        inside |= _instances_contain(mesh, matrices, pieces[:1], points)
    for rows, objects in _in_boxes(accelerator, points):
        for slot, pairs in groups_of(np.where(mirror.hittable[objects], mirror.shape_ids[objects], -1)):
            if slot >= 0:
                held = _instances_contain(mirror.shapes[slot], matrices, objects[pairs], points[rows[pairs]])
                inside[rows[pairs][held]] = True
    return inside


def behind_surfaces(accelerator: Accelerator, points: Floats, closest: NDArray[Any], at_back: Bools) -> Bools:
    """Which points are inside a solid, or are `at_back` of a `closest` triangle that is an open surface's."""
    mirror, behind = accelerator.mirror, scene_contains(accelerator, points)
    joined = joined_solids(mirror, _hittable(accelerator))
    closed = [number for each in joined if solid_of(each.mesh).closed for number in each.objects]
    rows = np.flatnonzero(at_back & ~behind)
    rows = rows[~np.isin(closest["object_id"][rows], closed)]
    for slot, group in groups_of(mirror.shape_ids[closest["object_id"][rows]]):
        behind[rows[group]] = solid_of(mirror.shapes[slot]).senses[closest["triangle"][rows[group]]] == 0
    return behind


def _hittable(accelerator: Accelerator) -> Ints:
    mirror = accelerator.mirror
    return np.flatnonzero(mirror.hittable[: mirror.count] & (mirror.shape_ids[: mirror.count] >= 0))


def _in_boxes(accelerator: Accelerator, points: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Batches of pairs: the rows of points, and objects whose boxes hold them."""
    stack = np.empty(accelerator.stack_size, STACK_ENTRY)
    pairs = np.empty((max(_MOST_PAIRS, accelerator.mirror.count), 2), np.int32)
    addresses = {"tlas": accelerator.address, "stack": address_of(stack), "pairs": address_of(pairs)}
    query, start, step = one_record(ENCLOSING_QUERY, capacity=len(pairs), **addresses), 0, _POINTS_AT_ONCE
    while start < len(points):
        find_enclosing(address_of(query), points[start : start + step])
        if (count := int(query["count"][0])) > len(pairs):
            step = max(min(step, len(points) - start) * len(pairs) // (2 * count), 1)
            continue
        yield start + pairs[:count, 0].astype(np.int64), pairs[:count, 1]
        start += step


def _instances_contain(shape: Shape | None, matrices: Floats, objects: Ints, points: Floats) -> Bools:
    """Whether each point lies in its object, or in the only one. A flattened object holds none."""
    if shape is None or (isinstance(shape, Mesh) and not len(shape.triangles)):
        return np.zeros(len(points), bool)
    distinct, which = np.unique(objects, return_inverse=True)
    linear, positions = matrices[distinct, :3, :3], matrices[distinct, :3, 3]
    has_volume = np.linalg.det(linear) != 0
    inverses = np.linalg.inv(np.where(has_volume[:, None, None], linear, np.eye(3)))
    if len(distinct) == 1:
        local = points - positions[0] if positions.any() else points
        local = local if np.array_equal(linear[0], np.eye(3)) else local @ inverses[0].T
    else:
        local = np.einsum("nij,nj->ni", inverses[which], points - positions[which])
    inside = (
        is_inside(shape, local) if isinstance(shape, Mesh) else np.linalg.norm(local, axis=1) < shape.radius
    )
    return inside & has_volume[which]
