"""Counts the faces that are neither drawn nor hit."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_BLOCK = 16_384


def count_skipped_faces(scene: Scene) -> int:
    """The faces of which no triangle has both an area and finite corners."""
    meshes = [shape for shape in scene.shapes if isinstance(shape, Mesh) and len(shape.triangles)]
    small = [mesh for mesh in meshes if len(mesh.triangles) < _BLOCK and len(mesh.vertices) < _BLOCK]
    batches = [[mesh] for mesh in set(meshes).difference(small)]
    batches += [small[start : start + 256] for start in range(0, len(small), 256)]
    return sum(map(_count, batches))


def _count(meshes: list[Mesh]) -> int:
    vertices, triangles = meshes[0].vertices, meshes[0].triangles
    sizes = [len(mesh.triangles) for mesh in meshes]
    if len(meshes) > 1:
        firsts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
        vertices = np.concatenate([mesh.vertices for mesh in meshes])
        triangles = np.concatenate([mesh.triangles for mesh in meshes]) + np.repeat(firsts, sizes)[:, None]
    with np.errstate(all="ignore"):
        sound = np.concatenate(
            [
                _has_area(vertices, triangles[start : start + _BLOCK])
                for start in range(0, len(triangles), _BLOCK)
            ]
        )
    if sound.all():
        return 0
    return sum(map(_count_faces, meshes, np.split(sound, np.cumsum(sizes[:-1]))))


def _has_area(vertices: Floats, triangles: Ints) -> Bools:
    corners = vertices.take(triangles, axis=0)
    # Seen along z, most triangles show an area, which spares them the other two axes.
    sound = _shadow(corners, 0, 1) != 0
    if not sound.all():
        rest = corners.compress(~sound, axis=0)
        sound[~sound] = (_shadow(rest, 1, 2) != 0) | (_shadow(rest, 2, 0) != 0)
    finite = np.isfinite(corners)
    return sound if finite.all() else sound & finite.all(axis=(1, 2))


def _shadow(corners: Floats, across: int, up: int) -> Floats:
    """Twice the signed area in the plane of two axes."""
    (ax, bx, cx), (ay, by, cy) = (
        corners[:, :, axis].T.astype(np.float64, order="C") for axis in (across, up)
    )
    return (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)


def _count_faces(mesh: Mesh, sound: Bools) -> int:
    faces, primitives = mesh.triangle_labels.faces, mesh.triangle_labels.primitives
    if faces is not None and not sound.all():
        starts = np.diff(faces, prepend=-1) != 0
        if primitives is not None:
            starts |= np.diff(primitives, prepend=-1) != 0
        sound = np.logical_or.reduceat(sound, np.flatnonzero(starts))
    return len(sound) - int(np.count_nonzero(sound))
