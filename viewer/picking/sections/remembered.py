"""The cut that a measurement was taken on, so that it keeps its value when the planes move on or go."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Floats, unit
from viewer.geometry.transforms import transform_normals
from viewer.picking.features.sites import site_on_cap
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.annotations.types import Anchor, CutPlanes
from viewer.scene.scene import Scene
from viewer.scene.section import Section
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.solids.joining import joined_solids
from viewer.scene.solids.solid import solid_of

_ROUNDING = 2.0**-49
"""Of the coordinates. The plane is raised by this, so that a face that lay in it still does."""
_MOST_KEPT = 256
_scenes = WeakKeyDictionary[Scene, dict[tuple[object, ...], Scene]]()


def planes_through(scene: Scene, anchor: Anchor) -> CutPlanes:
    """The scene's sections as seen from a cap's anchor, its own first. Empty if it lies on no cap."""
    if anchor.object_id is None or (normal := _cap_normal(scene, anchor)) is None:
        return ()
    linear, point = scene.world_from_object[anchor.object_id, :3, :3], np.array(position_of(scene, anchor))
    planes = [(*(normal @ linear), 0.0)]
    for section in scene.sections:
        other = unit(section.normal)
        if np.linalg.norm(np.cross(other, normal)) > 1e-9:
            planes.append((*(other @ linear), other @ (section.point - point)))
    return tuple((float(a), float(b), float(c), float(d)) for a, b, c, d in planes)


def as_it_was_cut(scene: Scene, anchor: Anchor, planes: CutPlanes) -> tuple[Scene, Anchor]:
    """A scene in which the anchor lies on its cap: this one, or else one of its object alone."""
    assert anchor.object_id is not None
    matrix, point = scene.world_from_object[anchor.object_id], np.array(position_of(scene, anchor))
    normal, present = transform_normals(matrix, planes[0][:3]), _cap_normal(scene, anchor)
    if not normal.any() or (present is not None and np.linalg.norm(present - normal) < 1e-9):
        return scene, anchor
    shapes, known = _shapes_of_solid(scene, anchor.object_id), _scenes.setdefault(scene, {})
    key = (*shapes, matrix.tobytes(), point.tobytes(), planes)
    if (alone := known.get(key)) is None:
        alone = Scene()
        alone.add_many(shapes, [""] * len(shapes), matrix)
        size = np.abs(np.nan_to_num(alone.bounds)).max(axis=0).sum()
        sections = [Section(point + _ROUNDING * size * normal, normal)]
        for *own, offset in planes[1:]:
            if (other := own @ np.linalg.pinv(matrix[:3, :3])).any():
                sections.append(Section(point + offset * other / (other @ other), other, cap=False))
        alone.sections = sections
        if len(known) == _MOST_KEPT:
            known.clear()
        known[key] = alone
    return alone, replace(anchor, object_id=0)


def _cap_normal(scene: Scene, anchor: Anchor) -> Floats | None:
    assert anchor.object_id is not None
    site = site_on_cap(scene, anchor.object_id, position_of(scene, anchor))
    return None if site is None else site.similarity[:3, 2]


def _shapes_of_solid(scene: Scene, number: int) -> list[Shape | None]:
    shape = scene.shape_of(number)
    if isinstance(shape, Mesh) and not solid_of(shape).closed:
        for pieces, _ in joined_solids(scene, np.flatnonzero(scene.shape_ids >= 0)):
            if number in pieces:
                return [shape, *(scene.shape_of(each) for each in pieces if each != number)]
    return [shape]
