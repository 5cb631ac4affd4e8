"""Finding the element that lies at a position, whatever its number and its object's name are now."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from viewer.geometry.arrays import Floats, Ints, as_triple
from viewer.geometry.bounds import EMPTY, transform_boxes
from viewer.geometry.transforms import transform_points
from viewer.scene.annotations.anchoring import tolerance_of
from viewer.scene.annotations.box_search import elements_near, points_in_boxes
from viewer.scene.annotations.types import Anchor
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.shapes.topology import ELEMENT_KINDS, ElementKind


def locate_anywhere(
    scene: Hierarchy, anchors: Sequence[Anchor], points: Floats, same_element: bool
) -> list[Anchor | None]:
    """As `locate`, on whichever object lies there. An anchor's own object goes first."""
    local = np.array([*(shape.bounds for shape in scene.shapes), EMPTY])[scene.shape_ids]
    boxes = transform_boxes(scene.world_from_object, local)
    reach = 2 * tolerance_of(boxes)[:, None]
    by_object: dict[int, list[int]] = defaultdict(list)
    for row, number in zip(
        *(each.tolist() for each in points_in_boxes(points, boxes[:, 0] - reach, boxes[:, 1] + reach)),
        strict=True,
    ):
        by_object[number].append(row)
    found: list[Anchor | None] = [None] * len(anchors)
    for number, rows in sorted(by_object.items()):
        on_object = locate(scene, number, [anchors[row] for row in rows], points[rows], same_element)
        for row, anchor in zip(rows, on_object, strict=True):
            if anchor and (found[row] is None or anchors[row].object_id == number):
                found[row] = anchor
    return found


def locate(
    scene: Hierarchy, number: int, anchors: Sequence[Anchor], points: Floats, same_element: bool
) -> list[Anchor | None]:
    """Each anchor on the element of an object that passes through its world point, if there is one.

    With `same_element`, the anchor's own weights must lead there, in some order of the corners. No
    other triangle than the anchor's own is likely to pass that test.
    """
    shape, matrix = scene.shape_of(number), scene.world_from_object[number]
    found: list[Anchor | None] = [None] * len(anchors)
    if shape is None or not np.isfinite(matrix).all() or not np.linalg.det(matrix[:3, :3]):
        return found
    local = transform_points(np.linalg.inv(matrix), points)
    reach = 2 * float(tolerance_of(shape.bounds))
    if isinstance(shape, Sphere):
        lengths = np.linalg.norm(local, axis=1)
        for row in np.flatnonzero(np.abs(lengths - shape.radius) <= reach).tolist():
            if anchors[row].kind == "sphere":
                on_sphere = as_triple(local[row] * (shape.radius / lengths[row]), "point")
                found[row] = replace(anchors[row], object_id=number, weights=on_sphere)
        return found
    for kind in ELEMENT_KINDS:
        if rows := [row for row, anchor in enumerate(anchors) if anchor.kind == kind]:
            given = np.array([anchors[row].weights for row in rows]) if same_element else None
            for at, element, weights in _on_mesh(shape, kind, local[rows], given, reach):
                found[rows[at]] = replace(
                    anchors[rows[at]], object_id=number, element=element, weights=weights
                )
    return found


def _on_mesh(
    mesh: Mesh, kind: ElementKind, points: Floats, given: Floats | None, reach: float
) -> list[tuple[int, int, tuple[float, ...]]]:
    """For each point within reach of an element: its row, the nearest element, and the weights on that."""
    elements = mesh.elements(kind)
    at, rows = elements_near(mesh.vertices, elements, points, reach)
    offsets = mesh.vertices[elements[rows]] - points[at, None]
    if given is None:
        tried = _projections(offsets)[:, None]
    else:
        tried = given[at][:, list(permutations(range(elements.shape[1])))]
    gaps = np.linalg.norm(tried @ offsets, axis=2)
    weights, gaps = tried[np.arange(len(at)), gaps.argmin(axis=1)], gaps.min(axis=1)
    order = np.lexsort((gaps, at))
    nearest: Ints = order[np.diff(at[order], prepend=-1) != 0]
    nearest = nearest[gaps[nearest] <= reach]
    return list(
        zip(at[nearest].tolist(), rows[nearest].tolist(), map(tuple, weights[nearest].tolist()), strict=True)
    )


def _projections(corners: Floats) -> Floats:
    """The weights of the origin's projection onto each element (n, k, 3), clamped to the element."""
    if corners.shape[1] == 1 or not len(corners):
        return np.ones(corners.shape[:2])
    edges = corners[:, 1:] - corners[:, :1]
    along = (-corners[:, :1] @ np.linalg.pinv(edges))[:, 0]
    weights = np.maximum(np.column_stack([1 - along.sum(axis=1), along]), 0)
    return weights / weights.sum(axis=1, keepdims=True)
