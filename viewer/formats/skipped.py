"""Counts the faces that are neither drawn nor hit."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Scene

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
    a, b, c = (
        vertices.take(triangles[:, corner], axis=0).astype(np.float64, copy=False) for corner in range(3)
    )
    (ux, uy, uz), (vx, vy, vz) = (b - a).T, (c - a).T
    size = np.abs(uy * vz - uz * vy) + np.abs(uz * vx - ux * vz) + np.abs(ux * vy - uy * vx)
    return (size > 0) & (size < np.inf)


def _count_faces(mesh: Mesh, sound: Bools) -> int:
    faces, primitives = mesh.triangle_labels.faces, mesh.triangle_labels.primitives
    if faces is not None and not sound.all():
        starts = np.diff(faces, prepend=-1) != 0
        if primitives is not None:
            starts |= np.diff(primitives, prepend=-1) != 0
        sound = np.logical_or.reduceat(sound, np.flatnonzero(starts))
    return len(sound) - int(np.count_nonzero(sound))
