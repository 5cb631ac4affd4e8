"""Which object of another scene stands for each of this one, and what can be carried over to it."""

from dataclasses import replace

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.scene.anchoring import detached, position_of, spot_of, topology_of
from viewer.scene.annotations import Anchor
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Scene, Shape
from viewer.scene.sphere import Sphere


def counterparts(old_scene: Scene, new_scene: Scene) -> Ints:
    """Each old object's number in the new scene, or -1: by path, or a lone object to a lone object."""
    numbers = {path: number for number, path in enumerate(new_scene.paths)}
    heirs = np.array([numbers.get(path, -1) for path in old_scene.paths], np.int64)
    old, new = (np.flatnonzero(scene.shape_ids >= 0) for scene in (old_scene, new_scene))
    if len(old) == len(new) == 1:
        heirs[old] = new
    return heirs


def same_topology(old: Shape | None, new: Shape | None) -> bool:
    """Whether two shapes have the same polygons on the same vertex rows."""
    if not (isinstance(old, Mesh) and isinstance(new, Mesh)):
        return isinstance(old, Sphere) and isinstance(new, Sphere)
    return old is new or topology_of(old) == topology_of(new) or _only_split_otherwise(old, new)


def carry_annotations(old_scene: Scene, new_scene: Scene) -> None:
    """Give the new scene the old one's landmarks and measurements.

    Each anchor follows its spot if the topology is the same, and else is detached where it was.
    """
    landmarks, measurements = old_scene.landmarks, old_scene.measurements
    heirs = counterparts(old_scene, new_scene).tolist() if landmarks or measurements else []
    alike: dict[int, bool] = {}

    def carried(anchor: Anchor) -> Anchor:
        if (number := anchor.object_id) is None:
            return anchor
        old, new = old_scene[number].shape, new_scene[heirs[number]].shape if heirs[number] >= 0 else None
        if number not in alike:
            alike[number] = same_topology(old, new)
        heir = _on_shape(replace(anchor, object_id=heirs[number]), old, new) if alike[number] else None
        if heir is None or spot_of(new_scene, heir) is None:
            return detached(position_of(old_scene, anchor))
        position = position_of(new_scene, heir)
        return heir if position == heir.position else replace(heir, position=position, spot=None)

    new_scene.landmarks = tuple(
        replace(mark, anchor=mark.anchor and carried(mark.anchor)) for mark in landmarks
    )
    new_scene.measurements = tuple(
        replace(measurement, anchors=tuple(map(carried, measurement.anchors))) for measurement in measurements
    )


def _on_shape(anchor: Anchor, old: Shape | None, new: Shape | None) -> Anchor | None:
    if isinstance(old, Sphere) and isinstance(new, Sphere):
        return replace(anchor, weights=tuple(value * (new.radius / old.radius) for value in anchor.weights))
    assert isinstance(old, Mesh) and isinstance(new, Mesh) and anchor.kind != "sphere"
    before, after = (mesh.elements(anchor.kind)[anchor.element] for mesh in (old, new))
    return anchor if np.array_equal(before, after) else None


def _only_split_otherwise(old: Mesh, new: Mesh) -> bool:
    """A polygon that turns concave as a mesh deforms is split along other diagonals."""
    faces, new_faces = old.triangle_labels.faces, new.triangle_labels.faces
    if faces is None or new_faces is None or len(old.vertices) != len(new.vertices):
        return False
    pairs = ((faces, new_faces), (old.lines, new.lines), (old.points, new.points))
    if not all(np.array_equal(*pair) for pair in pairs):
        return False
    changed = np.flatnonzero((old.triangles != new.triangles).any(axis=1))
    polygons = faces[changed, None].astype(np.int64) << 32
    before, after = (np.unique(polygons | mesh.triangles[changed]) for mesh in (old, new))
    return len(changed) > 0 and np.array_equal(before, after)
