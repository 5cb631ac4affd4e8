"""The file's polygons, from the triangles that they were split into."""

from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.runs import ranges
from viewer.scene.mesh import Mesh

_NEXT, _AFTER_NEXT = [1, 2, 0], [2, 0, 1]
_first_rows: WeakKeyDictionary[Mesh, Ints] = WeakKeyDictionary()


def face_triangles(mesh: Mesh, triangle: int) -> Ints:
    """The rows of all triangles of the polygon that `triangle` belongs to."""
    if mesh.triangle_labels.faces is None:
        return np.array([triangle])
    return polygon_rows(mesh, polygons_of(mesh, np.array([triangle])))[0]


def face_starts(mesh: Mesh, rows: slice | Ints = slice(None)) -> Bools:
    """Which of the ascending triangle `rows` are of another polygon than the row before."""
    labels = mesh.triangle_labels
    assert labels.faces is not None
    faces = labels.faces[rows]
    starts = np.ones(len(faces), bool)
    starts[1:] = faces[1:] != faces[:-1]
    if labels.primitives is not None:
        primitives = labels.primitives[rows]
        starts[1:] |= primitives[1:] != primitives[:-1]
    return starts


def first_rows(mesh: Mesh) -> Ints:
    """The row at which each polygon starts, and then the number of rows."""
    if mesh not in _first_rows:
        _first_rows[mesh] = np.flatnonzero(np.append(face_starts(mesh), True))
    return _first_rows[mesh]


def polygons_of(mesh: Mesh, triangles: Ints) -> Ints:
    """Each triangle's polygon, counted within the mesh."""
    return np.searchsorted(first_rows(mesh), triangles, side="right") - 1


def polygon_rows(mesh: Mesh, polygons: Ints) -> tuple[Ints, Ints]:
    """The triangle rows of `polygons` end to end, and each row's place in `polygons`."""
    firsts = first_rows(mesh)[polygons]
    counts = first_rows(mesh)[polygons + 1] - firsts
    return ranges(firsts, counts), np.repeat(np.arange(len(polygons)), counts)


def outline_edges(mesh: Mesh, triangles: Ints) -> Bools:
    """Which edges (n, 3) are their polygon's own, and no diagonals. Edge k runs from corner k to k + 1."""
    rows, owners = polygon_rows(mesh, np.unique(polygons_of(mesh, triangles)))
    # Numbered apart for each polygon, a diagonal is the only edge that also runs the other way.
    starts = np.unique(owners[:, None] << 32 | mesh.triangles[rows], return_inverse=True)[1].reshape(-1, 3)
    ends, asked = starts[:, _NEXT], np.searchsorted(rows, triangles)
    reversed_edges = np.sort((ends << 32 | starts).ravel())
    edges = starts[asked] << 32 | ends[asked]
    return np.searchsorted(reversed_edges, edges) == np.searchsorted(reversed_edges, edges, side="right")


def centre_weights(mesh: Mesh, triangles: Ints) -> Floats:
    """The weights (n, 3) in each triangle of its polygon's centre of area. Outside it, one is negative."""
    rows, owners = polygon_rows(mesh, np.unique(polygons_of(mesh, triangles)))
    starts, asked = np.flatnonzero(np.diff(owners, prepend=-1)), np.searchsorted(rows, triangles)
    corners = mesh.vertices[mesh.triangles[rows]].astype(np.float64)
    corners -= corners[starts[owners], :1]
    normals = _cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.hypot.reduce(normals, axis=1, keepdims=True)
    sums = np.add.reduceat(np.hstack([areas * corners.mean(axis=1), areas, normals]), starts)[owners[asked]]
    with np.errstate(divide="ignore", invalid="ignore"):
        spokes = corners[asked] - (sums[:, :3] / sums[:, 3:4])[:, None]
        # Seen along the polygon's mean normal, so that a warped quad has a centre too.
        weights = np.einsum("nki,ni->nk", _cross(spokes[:, _NEXT], spokes[:, _AFTER_NEXT]), sums[:, 4:])
        return weights / weights.sum(axis=1, keepdims=True)


def _cross(a: Floats, b: Floats) -> Floats:
    # np.cross takes several times longer on the few rows under a cursor.
    return a[..., _NEXT] * b[..., _AFTER_NEXT] - a[..., _AFTER_NEXT] * b[..., _NEXT]
