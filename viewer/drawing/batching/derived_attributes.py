"""What a style needs of a mesh beyond the file's own data: smooth normals, and the edges of polygons."""

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.bounds import diagonal_of
from viewer.scene.shapes.mesh import Mesh

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
_BLOCK_ROWS = 1 << 20


def smooth_normals(mesh: Mesh) -> Floats:
    """Area-weighted normals (n, 3), shared by vertices at the same place, as in a soup of triangles."""
    places = _places(mesh.vertices)
    sums = np.zeros((3, len(places)))
    size = diagonal_of(mesh.bounds) or 1.0
    for start in range(0, len(mesh.triangles), _BLOCK_ROWS):
        triangles = mesh.triangles[start : start + _BLOCK_ROWS]
        a, b, c = (mesh.vertices.take(corner, axis=0) for corner in triangles.T)
        with np.errstate(invalid="ignore", over="ignore"):
            areas = np.nan_to_num(np.cross((b - a) / size, (c - a) / size), posinf=0, neginf=0)
        corners = places[triangles].ravel()
        for axis in range(3):
            sums[axis] += np.bincount(corners, areas[:, axis].repeat(3), len(places))
    sums /= np.maximum(np.abs(sums).max(axis=0), 1e-300)
    return sums.T.astype(np.float32, order="C").take(places, axis=0)


def _places(vertices: Floats) -> Ints:
    """One number for all vertices with equal coordinates, by a 64-bit hash of them."""
    hashes = np.zeros(len(vertices), np.uint64)
    for column, mixer in zip(vertices.T, _MIXERS, strict=True):
        hashes ^= (column.astype(np.float64) + 0.0).view(np.uint64)
        hashes ^= hashes >> np.uint64(29)
        hashes *= mixer
        hashes ^= hashes >> np.uint64(32)
    return np.unique(hashes, return_inverse=True)[1]


def edge_weights(mesh: Mesh) -> NDArray[np.uint8]:
    """Barycentric weights at each corner (m, 3, 4). That of a polygon's diagonal never falls to zero."""
    weights = np.tile(255 * np.eye(3, 4, dtype=np.uint8), (len(mesh.triangles), 1, 1))
    continues = ~mesh.triangle_labels.face_starts(len(mesh.triangles))[1:]
    if not continues.any():
        return weights
    # A diagonal is a side that two triangles of one polygon share. Side i lies opposite corner i.
    polygons = np.concatenate([[0], np.cumsum(~continues)]).repeat(3)
    starts, ends = mesh.triangles[:, [1, 2, 0]].ravel(), mesh.triangles[:, [2, 0, 1]].ravel()
    sides = np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends)
    order = np.argsort(sides, kind="stable")
    shared = (np.diff(sides[order]) == 0) & (np.diff(polygons[order]) == 0)
    triangles, opposite = np.divmod(np.concatenate([order[1:][shared], order[:-1][shared]]), 3)
    weights[triangles, :, opposite] = 255
    return weights
