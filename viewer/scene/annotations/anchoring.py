"""Where an anchor is now, and whether another mesh can take it over."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from viewer.geometry.arrays import Floats, Triple, as_triple
from viewer.geometry.bounds import diagonal_of, transform_boxes
from viewer.geometry.componentwise import Vector, blend, face_normal, world_normal, world_point
from viewer.progress import give_way
from viewer.scene.annotations.types import Anchor, Landmark, Measurement
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.comparing import same_topology
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.sphere import Sphere

ROUNDING = 8 * float(np.finfo(np.float64).eps)
"""How far arithmetic moves a world position, as a share of its largest coordinate."""
ON_MODEL = 1e-5
"""How far off an object a position may lie, as a share of its size. Other tools write six digits."""
_FEW_ANCHORS = 16


def position_of(scene: Hierarchy, anchor: Anchor) -> Triple:
    """The anchor's place in the world. While its object stands still, that is `position` to the digit."""
    surface_point = surface_point_of(scene, anchor)
    if surface_point is None or math.dist(
        surface_point, anchor.surface_point or anchor.position
    ) <= ROUNDING * max(map(abs, surface_point)):
        return anchor.position
    return surface_point


def positions_of(scene: Hierarchy, anchors: Iterable[Anchor]) -> Floats:
    """`position_of` for each (n, 3), to the digit."""
    anchors = list(anchors)
    if len(anchors) <= _FEW_ANCHORS:
        return np.array([position_of(scene, anchor) for anchor in anchors], np.float64).reshape(-1, 3)
    positions, on_triangles = np.empty((len(anchors), 3)), defaultdict[int, list[int]](list)
    shape_ids = scene.shape_ids
    for row, anchor in enumerate(anchors):
        if anchor.kind != "triangle" or anchor.object_id is None or anchor.element is None:
            positions[row] = position_of(scene, anchor)
        else:
            on_triangles[shape_ids.item(anchor.object_id)].append(row)
    for rows in on_triangles.values():
        alike = [anchors[row] for row in rows]
        positions[rows] = positions_of(scene, alike) if len(rows) <= _FEW_ANCHORS else _on_mesh(scene, alike)
    return positions


def _on_mesh(scene: Hierarchy, anchors: list[Anchor]) -> Floats:
    """The steps of `position_of` on arrays, for anchors on the triangles of one mesh."""

    def columns(triples: Iterable[Sequence[float]]) -> Floats:
        return np.fromiter(chain.from_iterable(triples), np.float64).reshape(-1, 3).T

    objects = np.array([each.object_id for each in anchors])
    mesh = scene.shapes[scene.shape_ids[objects[0]]]
    assert isinstance(mesh, Mesh)
    corners = mesh.vertices[mesh.triangles[np.array([each.element for each in anchors])]].astype(np.float64)
    recorded = columns([each.position for each in anchors])
    with np.errstate(all="ignore"):
        weights = list(columns([each.weights for each in anchors]))
        local = np.array(blend(list(corners.transpose(1, 2, 0)), weights))
        if rows := [row for row, each in enumerate(anchors) if each.offset is not None]:
            local[:, rows] += columns([anchors[row].offset or () for row in rows])
        found = np.array(world_point(scene.world_from_object[objects].transpose(1, 2, 0), list(local)))
        gaps = np.hypot.reduce(found - columns([each.surface_point or each.position for each in anchors]))
        has_moved = np.isfinite(found.sum(axis=0)) & (gaps > ROUNDING * np.abs(found).max(axis=0))
    return np.where(has_moved, found, recorded).T


def surface_point_of(scene: Hierarchy, anchor: Anchor) -> Triple | None:
    """Where the weights and offset lead. None if it has no object, or its element has no finite place."""
    give_way()  # Each loop over thousands of landmarks or measurements comes through here.
    if anchor.object_id is None:
        return None
    local = local_point_of(scene, anchor)
    if anchor.offset is not None:
        local = [value + step for value, step in zip(local, anchor.offset, strict=True)]
    x, y, z = map(float, world_point(scene.world_from_object[anchor.object_id].tolist(), local))
    return (x, y, z) if math.isfinite(x + y + z) else None


def local_point_of(scene: Hierarchy, anchor: Anchor) -> Sequence[float]:
    """The point on the surface, in the coordinates of the anchor's object."""
    return anchor.weights if anchor.element is None else blend(_corners(scene, anchor), anchor.weights)


def world_offset_of(scene: Hierarchy, anchor: Anchor) -> Floats:
    """From the surface to the anchor."""
    if anchor.object_id is None or anchor.offset is None:
        return np.zeros(3)
    return scene.world_from_object[anchor.object_id, :3, :3] @ anchor.offset


def gap_of(scene: Hierarchy, anchor: Anchor) -> float:
    """How far the anchor lies off the surface that it is tied to."""
    return math.hypot(*world_offset_of(scene, anchor))


def with_offset(scene: Hierarchy, anchor: Anchor) -> Anchor:
    """The anchor at exactly its `position`, however far that lies from where its weights lead."""
    anchor = replace(anchor, offset=None, surface_point=None)
    if anchor.object_id is None or (on_surface := surface_point_of(scene, anchor)) is None:
        return restored(scene, anchor)
    if math.dist(on_surface, anchor.position) > reach_of(scene, anchor.object_id):
        object_from_world = np.linalg.pinv(scene.world_from_object[anchor.object_id, :3, :3])
        offset = object_from_world @ np.subtract(anchor.position, on_surface)
        anchor = replace(anchor, offset=as_triple(offset, "offset"))
    return restored(scene, anchor)


def normal_of(scene: Hierarchy, anchor: Anchor) -> Floats | None:
    """The unit normal in the world of the surface under the anchor, if there is one."""
    if anchor.object_id is None or anchor.kind in ("line", "point", "cap"):
        return None
    local = anchor.weights if anchor.kind == "sphere" else face_normal(_corners(scene, anchor))
    normal = np.array(world_normal(scene.world_from_object[anchor.object_id].tolist(), local))
    return normal if normal.any() else None


def detached(position: Triple) -> Anchor:
    return Anchor(position, detached=True)


def restored(scene: Hierarchy, anchor: Anchor) -> Anchor:
    """An anchor from a file. It keeps its position if that lies on its point, and else takes the point's."""
    surface_point = surface_point_of(scene, anchor)
    if anchor.object_id is None:
        return anchor
    if surface_point is None:
        return detached(anchor.position)
    if math.dist(surface_point, anchor.position) > reach_of(scene, anchor.object_id):
        return replace(anchor, position=surface_point, surface_point=None)
    position = as_triple(anchor.position, "position")
    return replace(
        anchor, position=position, surface_point=None if surface_point == position else surface_point
    )


def reach_of(scene: Hierarchy, object_id: int) -> float:
    """How far from an object a position still counts as lying on it."""
    shape = scene.shapes[scene.shape_ids[object_id]]
    box = transform_boxes(scene.world_from_object[[object_id]], shape.bounds[None])[0]
    return ON_MODEL * diagonal_of(box) + ROUNDING * float(np.abs(box).max())


def tolerance_of(boxes: Floats) -> Floats:
    """How far a new export may shift what lies in each box (..., 2, 3), by rounding alone."""
    diagonals = np.hypot.reduce(boxes[..., 1, :] - boxes[..., 0, :], axis=-1)
    largest = np.abs(boxes).max(axis=(-2, -1))
    return ON_MODEL * diagonals + np.minimum(1e-6 * largest, 1e-4 * diagonals) + ROUNDING * largest


def on_shape(anchor: Anchor, old: Shape | None, new: Shape | None) -> Anchor | None:
    """The anchor on another shape of the same topology, unless its own triangle is split otherwise there."""
    if anchor.kind == "cap":
        return anchor
    if isinstance(old, Sphere) and isinstance(new, Sphere):
        return replace(anchor, weights=tuple(value * (new.radius / old.radius) for value in anchor.weights))
    assert isinstance(old, Mesh) and isinstance(new, Mesh) and anchor.kind != "sphere"
    before, after = (mesh.elements(anchor.kind)[anchor.element] for mesh in (old, new))
    return anchor if np.array_equal(before, after) else None


def anchors_after_reshaping(
    scene: Hierarchy, new_shapes: Mapping[int, Shape | None]
) -> Callable[[Anchor], Anchor]:
    """What becomes of an anchor when objects get these shapes: it follows its surface, or is detached."""

    @cache
    def is_alike(number: int) -> bool:
        return same_topology(scene.shape_of(number), new_shapes[number])

    def after(anchor: Anchor) -> Anchor:
        if (number := anchor.object_id) is None or number not in new_shapes:
            return anchor
        kept = on_shape(anchor, scene.shape_of(number), new_shapes[number]) if is_alike(number) else None
        return kept or detached(position_of(scene, anchor))

    return after


def anchors_of(landmarks: Iterable[Landmark], measurements: Iterable[Measurement]) -> Iterator[Anchor]:
    yield from (each.anchor for each in landmarks if each.anchor)
    yield from (anchor for each in measurements for anchor in each.anchors)


def mapped_annotations(
    landmarks: Iterable[Landmark], measurements: Iterable[Measurement], change: Callable[[Anchor], Anchor]
) -> tuple[tuple[Landmark, ...], tuple[Measurement, ...]]:
    return (
        tuple(replace(each, anchor=each.anchor and change(each.anchor)) for each in landmarks),
        tuple(replace(each, anchors=tuple(map(change, each.anchors))) for each in measurements),
    )


def _corners(scene: Hierarchy, anchor: Anchor) -> list[Vector]:
    assert anchor.object_id is not None and anchor.kind != "sphere" and anchor.kind != "cap"
    mesh = scene.shapes[scene.shape_ids[anchor.object_id]]
    assert isinstance(mesh, Mesh)
    return mesh.vertices[mesh.elements(anchor.kind)[anchor.element]].tolist()
