"""Features are found in a mesh's own coordinates, so that they serve all of its instances."""

from functools import lru_cache

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh

_EVEN = 1e-6
"""Scales that differ by less are the same. Many files store transforms in single precision."""
_MOST_STRETCHED_COPIES = 8


def split_stretch(world_from_object: Floats) -> tuple[Floats, Floats | None]:
    """A similarity, and the uneven stretch that comes before it, if any: the polar decomposition."""
    return _split_stretch(world_from_object.tobytes())


def undistorted(mesh: Mesh, world_from_object: Floats) -> tuple[Mesh, Floats]:
    """The mesh with the shape that it has in the world, and the similarity that places it there."""
    similarity, stretch = split_stretch(world_from_object)
    if stretch is None:
        return mesh, similarity
    copies, key = _stretched_copies(mesh), stretch.astype(np.float32).round(9).tobytes()
    if (copy := copies.get(key)) is None:
        if len(copies) == _MOST_STRETCHED_COPIES:
            copies.clear()
        copy = copies[key] = Mesh(
            mesh.vertices @ stretch,
            mesh.triangles,
            lines=mesh.lines,
            points=mesh.points,
            triangle_labels=mesh.triangle_labels,
            point_labels=mesh.point_labels,
        )
    return copy, similarity


@lru_cache(256)
def _split_stretch(packed: bytes) -> tuple[Floats, Floats | None]:
    similarity = np.frombuffer(packed).reshape(4, 4).copy()
    left, scales, right = np.linalg.svd(similarity[:3, :3])
    if scales[0] - scales[2] <= _EVEN * scales[0]:
        return similarity, None
    similarity[:3, :3] = left @ right
    return similarity, right.T @ np.diag(scales) @ right


@per_geometry
def _stretched_copies(mesh: Mesh) -> dict[bytes, Mesh]:
    return {}
