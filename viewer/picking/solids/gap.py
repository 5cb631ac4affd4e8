"""The least gap between two parts."""

import itertools
import math
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.geometry.bounds import transform_boxes
from viewer.geometry.transforms import transform_points
from viewer.kernels.bvh.nodes import WIDTH
from viewer.kernels.bvh.traversal import STACK_ENTRY
from viewer.kernels.memory import address_of
from viewer.kernels.proximity.least_gap import GAP_QUERY, GAP_SIDE, find_least_gap
from viewer.kernels.records import one_record
from viewer.picking.acceleration.blas_cache import blases_of
from viewer.picking.hits.hit import Hit, hit_at
from viewer.picking.solids.apart import picker_of_one
from viewer.picking.solids.containing import object_contains
from viewer.picking.solids.properties import parts_of
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS, ElementKind

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_MOST_PROJECTIONS = 200
_CORNERS = {"triangle": 3, "line": 2, "point": 1}


def least_gap(picker: "Picker", first: int, second: int) -> tuple[Hit, Hit]:
    """The closest pair of points of two objects, each with its children, whatever is cut.

    Parts that touch, cross or lie within each other give the same point twice.
    """
    scene = picker.scene
    ours, theirs = parts_of(scene, [first]), parts_of(scene, [second])
    if np.isin(ours, theirs).any():
        raise ValueError("a gap lies between two different parts")
    boxes, other_boxes = (
        np.array([_box(scene, n) for n in each]).reshape(-1, 2, 3) for each in (ours, theirs)
    )
    apart = np.maximum(boxes[:, None, 0] - other_boxes[:, 1], other_boxes[:, 0] - boxes[:, None, 1])
    bounds = np.linalg.norm(np.maximum(apart, 0), axis=2)
    best, least = None, math.inf
    for row, column in zip(*np.unravel_index(np.argsort(bounds, axis=None), bounds.shape), strict=True):
        if not bounds[row, column] < least:
            break
        if pair := _between_objects(scene, int(ours[row]), int(theirs[column]), least):
            best, least = pair, math.dist(pair[0].point, pair[1].point)
    if best is None:
        raise ValueError("a part with no geometry has no gap to another")
    return best


def _box(scene: Scene, number: int) -> Floats:
    shape = scene.shapes[scene.shape_ids[number]]
    return transform_boxes(scene.world_from_object[[number]], shape.bounds[None])[0]


def _between_objects(scene: Scene, first: int, second: int, limit: float) -> tuple[Hit, Hit] | None:
    """None if they are no nearer than the limit."""
    shapes, pair = (scene.shape_of(first), scene.shape_of(second)), None
    if isinstance(shapes[0], Mesh) and isinstance(shapes[1], Mesh):
        kinds = (
            [kind for kind in ELEMENT_KINDS if len(mesh.elements(kind))] for mesh in (shapes[0], shapes[1])
        )
        for both in itertools.product(*kinds):
            if found := _between_elements(scene, (first, second), both, limit):
                pair, limit = found, math.dist(found[0].point, found[1].point)
    elif isinstance(shapes[0], Mesh):
        found = _from_sphere(scene, second, first, limit)
        pair = found and (found[1], found[0])
    else:
        pair = _from_sphere(scene, first, second, limit)
    if pair is None:
        return None
    if inner := _within(scene, second, pair[0]):
        return pair[0], inner
    return (inner, pair[1]) if (inner := _within(scene, first, pair[1])) else pair


def _within(scene: Scene, number: int, hit: Hit) -> Hit | None:
    """The hit's point as one of another object's material, if it is."""
    if not object_contains(scene, number, np.array([hit.point]))[0]:
        return None
    local = transform_points(np.linalg.inv(scene.world_from_object[number]), hit.point)
    return hit_at(scene, number, "cap", None, local.tolist())


def _between_elements(
    scene: Scene, objects: tuple[int, int], kinds: tuple[ElementKind, ...], limit: float
) -> tuple[Hit, Hit] | None:
    meshes = [mesh for mesh in map(scene.shape_of, objects) if isinstance(mesh, Mesh)]
    blases = np.concatenate([blases_of([mesh], kind) for mesh, kind in zip(meshes, kinds, strict=True)])
    stacks = np.empty((2, blases["stack_size"].max() + WIDTH), STACK_ENTRY)
    # The outer traversal may visit every element, so it takes the smaller mesh.
    order = np.argsort(blases["count"], kind="stable")
    sides, origin = np.zeros(2, GAP_SIDE), _box(scene, objects[order[1]]).mean(axis=0)
    for place, row in enumerate(order):
        sides["columns"][place, :, :3] = scene.world_from_object[objects[row], :3].T
        sides["columns"][place, 3, :3] -= origin
        sides[["blas", "stack", "best_element"]][place] = (
            address_of(blases[row:]),
            address_of(stacks[row]),
            -1,
        )
    sides["half_size"][0, :3] = np.ptp(_box(scene, objects[order[1]]), axis=0) / 2
    query = one_record(GAP_QUERY, sides=address_of(sides), limit=limit * limit)
    find_least_gap(address_of(query))
    if sides["best_element"][0] < 0:
        return None
    hits = []
    for number, kind, side in zip(objects, kinds, sides[order], strict=True):
        weights = np.add.reduceat(side["weights"], range(_CORNERS[kind]))
        hits.append(hit_at(scene, number, kind, side["best_element"], weights.tolist()))
    return hits[0], hits[1]


def _from_sphere(scene: Scene, sphere: int, other: int, limit: float) -> tuple[Hit, Hit] | None:
    """By alternating projections from the centre. One round is exact unless the sphere is stretched."""
    point, pair = scene.world_from_object[sphere, :3, 3], None
    for _ in range(_MOST_PROJECTIONS):
        if not ((there := _closest(scene, other, point)) and (here := _closest(scene, sphere, there.point))):
            break
        if pair and math.dist(here.point, there.point) >= math.dist(pair[0].point, pair[1].point):
            break
        pair, point = (here, there), np.array(here.point)
        if _within(scene, sphere, there):
            return pair
    return pair if pair and math.dist(pair[0].point, pair[1].point) < limit else None


def _closest(scene: Scene, number: int, point: Floats | tuple[float, ...]) -> Hit | None:
    hit = picker_of_one(scene, number).closest(point)
    return hit and hit_at(scene, number, hit.kind, hit.element, hit.barycentric or hit.local_point)
