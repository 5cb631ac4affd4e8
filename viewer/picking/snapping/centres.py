"""The centres of circles, arcs and flat faces near the cursor."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, Pixel, Size, Triple
from viewer.geometry.bounds import diagonal_of
from viewer.geometry.transforms import transform_points
from viewer.kernels.fitting.growing import area_moments
from viewer.picking.anchors import seen_hit
from viewer.picking.edges.mesh_edges import edge_of_segment, line_network, surface_edges
from viewer.picking.elements.faces import face_triangles
from viewer.picking.elements.polygon_parts import edge_weights
from viewer.picking.features.frames import undistorted
from viewer.picking.features.sites import cap_mesh
from viewer.picking.hits.hit import Hit
from viewer.picking.regions.selecting import visible_points
from viewer.picking.snapping.annotations import within_reach
from viewer.scene.camera import Camera
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.connectivity.flatness import flat_patch, tolerance_of
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_MANY_OBJECTS = 2000
"""Past this many, most boxes are ruled out by a plane through the ray before the slab test."""
_MOST_OBJECTS = 12
"""Whose circles are tried, of those whose boxes lie under the cursor. The nearest are taken."""


class CircleCentre(NamedTuple):
    gap: float
    """From the cursor, in pixels."""
    point: Triple
    rim: Hit
    """A point of the circle itself."""


def circle_centre(
    picker: "Picker", camera: Camera, pixel: Pixel, size: Size, radius: float
) -> CircleCentre | None:
    scene, found = picker.scene, list[CircleCentre]()
    for number in _objects_under(scene, camera, pixel, size, radius).tolist():
        found += _centres_on(scene, number, camera, pixel, size, radius)
    points = np.array([each.point for each in found]).reshape(-1, 3)
    for row in within_reach(camera, pixel, size, radius, points)[0].tolist():
        if visible_points(picker, camera, points[row])[0]:
            return found[row]
    return None


def face_centre(picker: "Picker", camera: Camera, under: Hit) -> Hit | None:
    """The centre of area of the flat patch under the cursor, if that lies on it. Polygons have their own."""
    scene, mesh = picker.scene, picker.scene.shape_of(under.object_id)
    if not isinstance(mesh, Mesh) or under.triangle is None:
        return None
    if not mesh.cad_faces and len(face_triangles(mesh, under.triangle)) > 1:
        return None
    owners, centres = _flat_centres(mesh)
    if owners[under.triangle] < 0:
        rows = flat_patch(mesh, under.triangle)
        centres[int(rows[0])] = area_moments(mesh.vertices, mesh.triangles, rows)[1]
        owners[rows] = owners[under.triangle] = rows[0]
    matrix = scene.world_from_object[under.object_id]
    centre = transform_points(matrix, centres[int(owners[under.triangle])])
    reach = tolerance_of(mesh) * diagonal_of(scene.boxes[under.object_id]) / diagonal_of(mesh.bounds)
    on = picker.closest(centre, max_distance=reach) if np.isfinite(centre).all() else None
    if on is None or on.barycentric is None or not visible_points(picker, camera, centre)[0]:
        return None
    return seen_hit(scene, camera, on.object_id, on.kind, on.element, on.barycentric)


def _objects_under(scene: Scene, camera: Camera, pixel: Pixel, size: Size, radius: float) -> Ints:
    """By the slab test on boxes that are widened by the snapping radius."""
    origin, direction = camera.rays(pixel, size)
    is_wanted = scene.hittable & (scene.shape_ids >= 0)
    if scene.row_count > _MANY_OBJECTS:
        widest = radius / size[1] * float(camera.height_at(np.abs(scene.bounds - origin).max()))
        is_wanted &= _reach_plane(scene.boxes, origin, np.cross(direction, camera.basis[1]), widest)
    numbers = np.flatnonzero(is_wanted)
    # With the objects along the last axis, as NumPy is slow to reduce over a short one.
    boxes = np.ascontiguousarray(scene.boxes.take(numbers, axis=0).transpose(1, 2, 0)) - origin[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        margins = radius / size[1] * np.abs(camera.height_at(np.abs(boxes).max(axis=(0, 1))))
        ends = (boxes + np.array([-1, 1])[:, None, None] * margins) / direction[:, None]
    enters, leaves = np.fmax.reduce(ends.min(axis=0)), np.fmin.reduce(ends.max(axis=0))
    met = np.flatnonzero((enters <= leaves) & ((leaves > 0) | (camera.ortho_height is not None)))
    return numbers[met[np.argsort(enters[met])[:_MOST_OBJECTS]]]


def _reach_plane(boxes: Floats, point: Floats, normal: Floats, margin: float) -> Bools:
    """Whether each box, widened by `margin`, has corners on both sides. Two products serve them all."""
    rising, falling = np.maximum(normal, 0), np.minimum(normal, 0)
    corners, level, slack = boxes.reshape(-1, 6), point @ normal, margin * np.abs(normal).sum()
    with np.errstate(invalid="ignore"):
        least, greatest = corners @ np.append(rising, falling), corners @ np.append(falling, rising)
        return ~((least > level + slack) | (greatest < level - slack))


def _centres_on(
    scene: Scene, number: int, camera: Camera, pixel: Pixel, size: Size, radius: float
) -> Iterator[CircleCentre]:
    for kind, mesh, similarity in _meshes_with_edges(scene, number):
        network = line_network(mesh) if kind == "line" else surface_edges(mesh).network
        rows, gaps = within_reach(camera, pixel, size, radius, transform_points(similarity, network.centres))
        for row in rows.tolist():
            circle, segment = network.circles[row]
            if kind == "line":
                rim = seen_hit(scene, camera, number, "line", segment, (0.5, 0.5))
            else:
                circle = edge_of_segment(mesh, segment)
                triangle, side = divmod(int(surface_edges(mesh).half_edges[segment]), 3)
                weights = edge_weights(np.array([side]), 0.5)[0]
                if kind == "cap":
                    world = transform_points(similarity, weights @ mesh.vertices[mesh.triangles[triangle]])
                    local = transform_points(np.linalg.inv(scene.world_from_object[number]), world)
                    rim = seen_hit(scene, camera, number, "cap", None, local.tolist())
                else:
                    rim = seen_hit(scene, camera, number, "triangle", triangle, weights.tolist())
            yield CircleCentre(float(gaps[row]), circle.placed(number, similarity).point, rim)


def _meshes_with_edges(scene: Scene, number: int) -> Iterator[tuple[str, Mesh, Floats]]:
    shape = scene.shape_of(number)
    if not isinstance(shape, Mesh):
        return
    if len(shape.triangles):
        yield "triangle", *undistorted(shape, scene.world_from_object[number])
    if len(shape.lines):
        yield "line", *undistorted(shape, scene.world_from_object[number])
    if scene.sections:
        from viewer.scene.cuts import caps_of

        yield from (("cap", cap_mesh(cut, number), cut.world_from_plane) for cut in caps_of(scene))


@per_geometry
def _flat_centres(mesh: Mesh) -> tuple[Ints, dict[int, Floats]]:
    """For each triangle whose patch is known, a key; and the centre for each key."""
    return np.full(len(mesh.triangles), -1, np.int32), {}
