"""The overlay shapes of a click: its face, its normal and, to explain it, its ray."""

import math
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke, arc
from viewer.geometry.arrays import Bools, Floats, Ints, unit
from viewer.geometry.bounds import corners_of
from viewer.geometry.runs import ranges
from viewer.geometry.transforms import transform_points
from viewer.picking.elements.faces import face_triangles
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import Topology

if TYPE_CHECKING:
    from viewer.picking.explanation import BoundingSphere, Explanation
    from viewer.picking.picker import Picker

_NORMAL_UNITS = 56
_MOST_SPHERES = 24
_MOST_LOOPS = 400
_VISIBILITY_SAMPLES = 300
_IN_PLANE = 1e-9
_last_borders: WeakKeyDictionary[Topology, tuple[int, list[Ints]]] = WeakKeyDictionary()


def hit_shapes(
    scene: Scene, hit: Hit, camera: Camera, unit_share: float, picker: "Picker | None" = None
) -> list[OverlayShape]:
    """A hit's face, normal and marker. `unit_share` is one display unit over the picture's height.

    With a `picker`, the hidden parts of the face's border are faint.
    """
    overlay_shapes = _face_shapes(scene, hit, camera, picker)
    if hit.normal is not None:
        depth = np.subtract(hit.point, camera.eye) @ camera.basis[2]
        length = _NORMAL_UNITS * unit_share * abs(float(camera.height_at(depth)))
        tip = hit.point + length * np.array(hit.normal)
        overlay_shapes.append(Stroke([hit.point, tip], "normal", 2, arrow=True))
    return [*overlay_shapes, Markers([hit.point], "hit", "target")]


def _face_shapes(scene: Scene, hit: Hit, camera: Camera, picker: "Picker | None") -> list[OverlayShape]:
    mesh = scene.shape_of(hit.object_id)
    if not isinstance(mesh, Mesh) or hit.element is None or hit.kind not in ("triangle", "line"):
        return []

    def in_world(rows: Ints) -> Floats:
        return transform_points(scene.world_from_object[hit.object_id], mesh.vertices[rows])

    if hit.kind == "line":
        return [Stroke(in_world(mesh.lines[hit.element]), "hit")]
    loops = [in_world(loop) for loop in _border_of_face(mesh, hit.element)[:_MOST_LOOPS]]
    samples = _sampled(loops)
    remains = _not_cut_away(scene, samples)
    shapes: list[OverlayShape] = [
        Stroke(run, "faint" if picker else "hit", 1 if picker else 1.5)
        for run in (_runs(samples, remains) if scene.sections else loops)
    ]
    visible = _visible(picker, camera, samples, remains) if picker else remains
    if picker:
        shapes += [Stroke(run, "hit") for run in _runs(samples, visible)]
    is_whole = np.array_equal(visible, np.isfinite(samples).all(axis=1))
    # The tint shows which triangle the barycentrics belong to. It would falsify a colour that is being read.
    if is_whole and mesh.cad_faces is None and not (scene.legend or hit.uv or hit.color):
        shapes.append(Stroke(in_world(mesh.triangles[hit.element]), "hit", width=0, filled=True))
    return shapes


def _sampled(loops: list[Floats]) -> Floats:
    """A row of NaN parts the loops. Long edges are divided, since only a part of one may be hidden."""
    gap = np.full((1, 3), np.nan)
    points = np.concatenate([gap, *(part for loop in loops for part in (loop, gap))])
    lengths = np.nan_to_num(np.linalg.norm(np.diff(points, axis=0), axis=1))
    counts = np.ceil(lengths * _VISIBILITY_SAMPLES / (lengths.sum() or 1)).astype(np.int64).clip(1)
    edges, steps = np.repeat(np.arange(len(counts)), counts), ranges(np.zeros_like(counts), counts)
    samples, inner = points[edges], steps > 0
    samples[inner] += (points[edges + 1] - samples)[inner] * (steps / counts[edges])[inner, None]
    return samples


def _not_cut_away(scene: Scene, samples: Floats) -> Bools:
    remains = np.asarray(np.isfinite(samples).all(axis=1))
    margin = _IN_PLANE * np.abs(samples[remains]).max(initial=0)
    for section in scene.sections:
        remains &= (samples - section.point) @ unit(section.normal) <= margin
    return remains


def _visible(picker: "Picker", camera: Camera, samples: Floats, candidates: Bools) -> Bools:
    from viewer.picking.regions.selecting import visible_points

    visible = candidates.copy()
    visible[candidates] = visible_points(picker, camera, samples[candidates])
    return visible


def _runs(samples: Floats, chosen: Bools) -> list[Floats]:
    bounds = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
    return [samples[start:end] for start, end in bounds.tolist()]


def _border_of_face(mesh: Mesh, triangle: int) -> list[Ints]:
    """Around the polygon or CAD face of a triangle, as runs of vertex rows."""
    known = _last_borders.get(mesh.topology)
    if known is None or known[0] != triangle:
        corners = mesh.triangles[face_triangles(mesh, triangle)]
        known = _last_borders[mesh.topology] = triangle, _chained(_unshared_edges(mesh.vertices, corners))
    return known[1]


def _unshared_edges(vertices: Floats, triangles: Ints) -> Ints:
    """Vertices in one place count as one, so that the seam of a cylinder is no border."""
    rows = triangles.ravel()
    _, firsts, places = np.unique(vertices[rows], axis=0, return_index=True, return_inverse=True)
    welded = rows[firsts][places].reshape(-1, 3)
    edges = np.stack([welded, np.roll(welded, -1, axis=1)], axis=2).reshape(-1, 2)
    _, firsts, counts = np.unique(np.sort(edges, axis=1), axis=0, return_index=True, return_counts=True)
    return edges[firsts[counts == 1]]


def _chained(edges: Ints) -> list[Ints]:
    """Directed edges, joined end to start."""
    onward: dict[int, list[int]] = {}
    for start, end in edges.tolist():
        onward.setdefault(start, []).append(end)
    runs = []
    for start, ends in onward.items():
        while ends:
            run = [start]
            while onward.get(run[-1]):
                run.append(onward[run[-1]].pop())
            runs.append(np.array(run))
    return runs


def explanation_shapes(scene: Scene, explanation: "Explanation", camera: Camera) -> list[OverlayShape]:
    origin = np.array(explanation.origin)
    corners = (np.nan_to_num(corners_of(scene.bounds)) - origin) @ explanation.direction
    reaches = [
        min(corners.min(), 0),
        explanation.hit.distance if explanation.hit else corners.max(),
        corners.max(),
    ]
    start, stop, end = origin + np.outer(reaches, explanation.direction)
    return [
        *(Stroke(_silhouette(each, camera), "faint", 1) for each in explanation.missed[:_MOST_SPHERES]),
        *(Stroke(_silhouette(each, camera), "met") for each in explanation.met[:_MOST_SPHERES]),
        Stroke([stop, end], "faint"),
        Stroke([start, stop], "measure", 2),
    ]


def _silhouette(sphere: "BoundingSphere", camera: Camera) -> Floats:
    centre, radius = np.array(sphere.centre), sphere.radius
    if camera.ortho_height is not None:
        return arc(centre, camera.basis[2], radius)
    to_eye = camera.eye - centre
    nearness = radius**2 / (to_eye @ to_eye) if to_eye.any() else 1
    return (
        arc(centre + nearness * to_eye, to_eye, radius * math.sqrt(1 - nearness))
        if nearness < 1
        else np.empty((0, 3))
    )
