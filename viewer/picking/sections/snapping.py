"""The corners, midpoints and edges of section outlines that lie near the cursor."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats, Pixel, Size, Triple, as_triple
from viewer.geometry.bounds import diagonal_of
from viewer.picking.anchors import seen_hit
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.cuts import cut_of
from viewer.scene.visibility.near_plane import depth_range

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_MOST_TRIED = 8
"""Of each kind, nearest first. If all of them are hidden, the outline is."""
_ON_SURFACE = 1e-6
"""Of an object's size."""


class OutlineSnap(NamedTuple):
    kind: Literal["vertex", "midpoint", "edge"]
    gap: float
    """From the cursor, in pixels."""
    hit: Hit
    edge: tuple[Triple, Triple]
    """The ends of the outline's straight edge that it lies on."""


def outline_snaps(
    picker: "Picker", camera: Camera, pixel: Pixel, size: Size, radius: float
) -> Iterator[OutlineSnap]:
    """The nearest corner, midpoint and point of an edge, of those that can be seen within `radius` pixels."""
    scene = picker.scene
    if not (cuts := [cut_of(scene, index) for index in range(len(scene.sections))]):
        return
    edges = np.concatenate([cut.world_outline for cut in cuts])
    objects = np.concatenate([cut.outline_objects for cut in cuts])
    edges, objects = edges[scene.hittable[objects]], objects[scene.hittable[objects]]
    near = depth_range(scene, camera)[0]
    candidates: dict[Literal["vertex", "midpoint", "edge"], Floats] = {
        "vertex": edges.transpose(1, 0, 2).reshape(-1, 3),
        "midpoint": edges.mean(axis=1),
        "edge": _nearest_on_screen(edges, camera, pixel, size, near),
    }
    for kind, points in candidates.items():
        pixels, depths = camera.project(points, size)
        gaps = np.hypot(*(pixels - pixel).T)
        rows = np.flatnonzero((gaps <= radius) & (depths >= near))
        for row in rows[np.lexsort((depths[rows], gaps[rows].round(3)))][:_MOST_TRIED]:
            number, (start, end) = int(objects[row % len(edges)]), edges[row % len(edges)]
            if hit := _hit_if_seen(picker, camera, size, number, points[row]):
                yield OutlineSnap(
                    kind, float(gaps[row]), hit, (as_triple(start, "end"), as_triple(end, "end"))
                )
                break


def _nearest_on_screen(edges: Floats, camera: Camera, pixel: Pixel, size: Size, near: float) -> Floats:
    depths = (edges - camera.eye) @ camera.basis[2]
    with np.errstate(divide="ignore", invalid="ignore"):
        at_near = (near - depths[:, :1]) / (depths[:, 1:] - depths[:, :1])
        ends = edges[:, :1] + np.where(depths < near, at_near, (0, 1))[:, :, None] * np.diff(edges, axis=1)
        pixels, depths = camera.project(ends, size)
        spans = pixels[:, 1] - pixels[:, 0]
        shares = np.clip(((pixel - pixels[:, 0]) * spans).sum(axis=1) / (spans * spans).sum(axis=1), 0, 1)
        if camera.ortho_height is None:  # Perspective-correct interpolation.
            shares = shares * depths[:, 0] / (shares * depths[:, 0] + (1 - shares) * depths[:, 1])
        return ends[:, 0] + shares[:, None] * (ends[:, 1] - ends[:, 0])


def _hit_if_seen(picker: "Picker", camera: Camera, size: Size, number: int, point: Floats) -> Hit | None:
    """On the object's own face where there is one. Where two planes meet within a solid, there is none."""
    scene = picker.scene
    reach, ((x, y), depth) = _ON_SURFACE * diagonal_of(scene.boxes[number]), camera.project(point, size)
    over = picker.pick(camera, (x, y), size)
    if over and np.subtract(over.point, camera.eye) @ camera.basis[2] < depth - 100 * reach:
        return None
    on = picker.closest(point, max_distance=reach)
    if on and on.object_id == number and on.kind == "triangle" and on.barycentric:
        return seen_hit(scene, camera, number, on.kind, on.element, on.barycentric)
    matrix = scene.world_from_object[number]
    local = np.linalg.pinv(matrix[:3, :3]) @ (point - matrix[:3, 3])
    return seen_hit(scene, camera, number, "cap", None, local.tolist())
