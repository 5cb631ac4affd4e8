"""Area, volume, centroid and size: of objects, of faces, or of a selection."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from viewer.geometry.arrays import Floats, Ints, Triple, as_triple
from viewer.geometry.bounds import box_of, is_empty
from viewer.geometry.runs import distinct, groups_of
from viewer.geometry.transforms import translation
from viewer.picking.elements.faces import face_triangles
from viewer.picking.hits.hit import Hit
from viewer.picking.solids.curved_faces import NEAR_A_SIDE, corrections, exact_box
from viewer.scene.conversion import as_scene
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.solids.integrals import integrals_of
from viewer.scene.solids.joining import joined_solids
from viewer.scene.solids.solid import solid_of
from viewer.scene.solids.surface import solid_integrals

if TYPE_CHECKING:
    from viewer.picking.features.feature import Feature

_MEASURE, _MOMENT = 0, slice(1, 4)
_VOLUME, _AREA, _POINTS = range(3)
"""Sums have a row for each of these, in which a measure is followed by its first moment in the world."""


@dataclass(frozen=True)
class Properties:
    """In the world, in the scene's unit."""

    area: float
    """Faces that are stored twice count once, and those buried within a solid not at all."""
    volume: float | None
    """None unless it is closed."""
    centroid: Triple
    """Of the volume if it is closed, else of the area, or of the points where there is none."""
    closed: bool
    size: Triple
    """Along the world's axes."""


def properties(
    whole: SceneObject | Scene | Shape, chosen: "Selection | Feature | Hit | None" = None
) -> Properties:
    """Of an object with its shown children, of all that a scene shows, or of a shape.

    With a scene, `chosen` names a selection, a feature, or the file's polygon under a hit.
    Objects are summed, so where two of them overlap, that volume counts for each.
    """
    if hasattr(whole, "object_id") or isinstance(whole, Selection):
        raise TypeError(f"properties takes no {type(whole).__name__} alone; give the scene first")
    if not isinstance(whole, SceneObject):
        whole = as_scene(whole)
    scene = whole.scene if isinstance(whole, SceneObject) else whole
    if chosen is None:
        named = [whole.id] if isinstance(whole, SceneObject) else np.flatnonzero(scene.shown)
        return _of_objects(scene, parts_of(scene, named))
    selection = chosen if isinstance(chosen, Selection) else _as_selection(scene, chosen)
    if selection.mode == "object":
        return _of_objects(scene, parts_of(scene, selection.objects))
    return properties(_selected_elements(scene, selection))


def parts_of(scene: Scene, objects: Any) -> Ints:
    """These objects and their descendants, where they have a shape. Of those shown, only what is shown."""
    named = np.asarray(objects, np.int64)
    below = scene.with_descendants(named[scene.shown[named]])
    parts = distinct(np.append(below[scene.shown[below]], scene.with_descendants(named[~scene.shown[named]])))
    return parts[scene.shape_ids[parts] >= 0]


def _as_selection(scene: Scene, chosen: "Feature | Hit") -> Selection:
    shape = scene.shape_of(chosen.object_id)
    if not isinstance(shape, Mesh):
        return Selection.of("object", chosen.object_id)
    if isinstance(chosen, Hit):
        if chosen.triangle is None:
            raise ValueError(f"the hit is on a {chosen.kind}, and not on a face")
        return Selection.of("face", chosen.object_id, face_triangles(shape, chosen.triangle))
    if not len(chosen.elements):
        raise ValueError("the feature is an edge, a corner or a cap, and holds no faces; read its own fields")
    if len(shape.triangles):
        return Selection.of("face", chosen.object_id, chosen.elements)
    return Selection.of("vertex", chosen.object_id, shape.points[chosen.elements])


def _selected_elements(scene: Scene, selection: Selection) -> Scene:
    apart, starts = Scene(), np.searchsorted(selection.keys >> 32, selection.objects[1:])
    for number, rows in zip(selection.objects, np.split(selection.keys & 0xFFFFFFFF, starts), strict=False):
        shape = scene.shape_of(number)
        if isinstance(shape, Mesh) and selection.mode == "vertex":
            shape = Mesh(shape.vertices[rows])
        elif isinstance(shape, Mesh):
            used, triangles = np.unique(shape.triangles[rows], return_inverse=True)
            shape = Mesh(shape.vertices[used], triangles.reshape(-1, 3))
        apart.add(shape, transform=scene.world_from_object[number])
    return apart


def _of_objects(scene: Scene, objects: Ints) -> Properties:
    box = _box_around(scene, objects)
    if is_empty(box):
        raise ValueError("there is nothing to measure")
    centre, sums, is_open = box.mean(axis=0), np.zeros((3, 4)), False
    shift = translation(-centre)
    joined = list(joined_solids(scene, objects))
    pieces = np.isin(objects, [number for each in joined for number in each.objects])
    # A piece's open surface counts with the solid that it is joined into.
    slots = 2 * scene.shape_ids[objects] + pieces
    placed = [(scene.shapes[key // 2], objects[rows], key % 2 == 0) for key, rows in groups_of(slots)]
    for shape, instances, with_open in placed + [(each.mesh, each.objects[:1], True) for each in joined]:
        sums += _sums(shape, shift @ scene.world_from_object[instances], with_open)
        is_open |= with_open and _is_open(shape)
    closed = not is_open and bool(sums[_VOLUME, _MEASURE] > 0)
    row = sums[_VOLUME if closed else _AREA if sums[_AREA, _MEASURE] > 0 else _POINTS]
    return Properties(
        float(sums[_AREA, _MEASURE]),
        float(sums[_VOLUME, _MEASURE]) if closed else None,
        as_triple(centre + row[_MOMENT] / (row[_MEASURE] or 1), "centroid"),
        closed,
        as_triple(np.ptp(_with_curves(scene, objects, box), axis=0), "size"),
    )


def _box_around(scene: Scene, objects: Ints) -> Floats:
    if not scene.shown[objects].all():
        shapes, matrices = [scene.shape_of(number) for number in objects], scene.world_from_object[objects]
        scene = Scene()
        scene.add_many(shapes, [""] * len(shapes), matrices)
        return scene.bounds
    return box_of(scene.boxes[objects].reshape(-1, 3))


def _with_curves(scene: Scene, objects: Ints, box: Floats) -> Floats:
    """The box, widened for the curved faces of the CAD parts that reach its sides."""
    slots = scene.shape_ids[objects]
    of_cad = [slot for slot in distinct(slots).tolist() if getattr(scene.shapes[slot], "cad_faces", None)]
    parts = objects[np.isin(slots, of_cad)]
    gaps = np.abs(scene.boxes[parts] - box)
    is_inner = (gaps > NEAR_A_SIDE * (box[1] - box[0])).all(axis=(1, 2)) & scene.shown[parts]
    boxes = [
        exact_box(mesh, scene.world_from_object[number])
        for number in parts[~is_inner].tolist()
        if isinstance(mesh := scene.shape_of(number), Mesh)
    ]
    return box_of(np.concatenate([box, *boxes]))


def _is_open(shape: Shape) -> bool:
    return isinstance(shape, Mesh) and len(shape.triangles) > 0 and not solid_of(shape).closed


def _sums(shape: Shape, matrices: Floats, with_open: bool) -> Floats:
    """(3, 4), for all instances of a shape."""
    linear, centre = matrices[:, :3, :3], np.nan_to_num(shape.bounds).mean(axis=0)
    determinants = np.abs(np.einsum("ij,ij->i", linear[:, 0], np.cross(linear[:, 1], linear[:, 2])))
    own = _own_sums(shape, centre, None, with_open)
    sums = np.zeros((len(matrices), 3, 4))
    sums[:, :, _MEASURE], sums[:, :, _MOMENT] = own[:, _MEASURE], own[:, _MOMENT] @ linear.transpose(0, 2, 1)
    metrics = linear.transpose(0, 2, 1) @ linear
    squares = np.trace(metrics, axis1=1, axis2=2) / 3
    sums[:, _VOLUME] *= determinants[:, None]
    sums[:, _AREA] *= squares[:, None]
    # A stretch changes each face's area by a factor of its own.
    stretched = np.abs(metrics - squares[:, None, None] * np.eye(3)).max(axis=(1, 2)) > 1e-13 * squares
    for row in np.flatnonzero(stretched):
        sums[row, _AREA] = _own_sums(shape, centre, linear[row], with_open)[_AREA]
    sums[:, :, _MOMENT] += sums[:, :, :1] * (linear @ centre + matrices[:, :3, 3])[:, None]
    return sums.sum(axis=0)


def _own_sums(shape: Shape, centre: Floats, linear: Floats | None, with_open: bool) -> Floats:
    """(3, 4) about `centre`. With a `linear` map, only the area is of use."""
    sums = np.zeros((3, 4))
    if isinstance(shape, Sphere):
        sums[_VOLUME, _MEASURE] = 4 / 3 * np.pi * shape.radius**3
        sums[_AREA, _MEASURE] = 4 * np.pi * shape.radius**2 * (1 if linear is None else _mean_stretch(linear))
    elif len(shape.triangles):
        inside = solid_integrals(shape, centre, linear)
        rest = integrals_of(shape.vertices, solid_of(shape).open_triangles, with_open, centre, linear=linear)
        sums[_VOLUME] = np.append(inside.volume, inside.volume_moment)
        sums[_AREA] = np.append(inside.area + rest.area, inside.area_moment + rest.area_moment)
        if shape.cad_faces and with_open:
            sums[[_VOLUME, _AREA]] += corrections(shape, centre, linear)
    else:
        offsets = np.subtract(shape.vertices.T, centre[:, None], order="C")
        is_used = np.zeros(len(shape.vertices), bool)
        is_used[shape.points] = is_used[shape.lines] = True
        is_used &= np.isfinite(offsets).all(axis=0)
        sums[_POINTS] = np.append(np.count_nonzero(is_used), offsets.compress(is_used, axis=1).sum(axis=1))
    return sums


def _mean_stretch(linear: Floats) -> float:
    """Of area over a sphere, by Gauss-Legendre quadrature on one octant."""
    a, b, c = np.linalg.svd(linear, compute_uv=False)
    normals, weights = _octant()
    return float(np.linalg.norm(normals * (b * c, a * c, a * b), axis=1) @ weights)


@cache
def _octant() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(48)
    polar, around = np.meshgrid(*[(nodes + 1) * np.pi / 4] * 2)
    normals = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], -1)
    shares = np.outer(weights, weights) * np.sin(polar)
    return normals.reshape(-1, 3), shares.ravel() / shares.sum()
