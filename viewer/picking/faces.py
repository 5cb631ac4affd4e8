"""The file's polygons, from the triangles that they were split into."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.scene.mesh import Mesh


def face_triangles(mesh: Mesh, triangle: int) -> Ints:
    """The rows of all triangles of the polygon that `triangle` belongs to."""
    reach = 8
    while True:
        # The rows of a polygon are adjacent, so widen the search until both its ends are in sight.
        low, high = max(triangle - reach, 0), min(triangle + reach + 1, len(mesh.triangles))
        runs = np.cumsum(face_starts(mesh, slice(low, high)))
        rows = low + np.flatnonzero(runs == runs[triangle - low])
        if (rows[0] > low or low == 0) and (rows[-1] < high - 1 or high == len(mesh.triangles)):
            return rows
        reach *= 8


def face_starts(mesh: Mesh, rows: slice | Ints = slice(None)) -> Bools:
    """Which of the ascending triangle `rows` are of another polygon than the row before."""
    labels = mesh.triangle_labels
    starts = np.ones(len(mesh.triangles[:, 0][rows]), bool)
    if labels.faces is not None:
        faces = labels.faces[rows]
        starts[1:] = faces[1:] != faces[:-1]
        if labels.primitives is not None:
            primitives = labels.primitives[rows]
            starts[1:] |= primitives[1:] != primitives[:-1]
    return starts


def face_spans(mesh: Mesh, triangles: Ints) -> tuple[Ints, Ints]:
    """The first row and the number of rows of each triangle's polygon."""
    starts = face_starts(mesh)
    bounds = np.append(np.flatnonzero(starts), len(starts))
    polygons = np.searchsorted(bounds, triangles, side="right") - 1
    return bounds[polygons], bounds[polygons + 1] - bounds[polygons]


def outline_edges(mesh: Mesh, rows: Ints) -> Bools:
    """Which edges (n, 3) of one polygon's triangles are its own. Edge k runs from corner k to k + 1."""
    starts = mesh.triangles[rows].astype(np.int64)
    ends = starts[:, [1, 2, 0]]
    return ~np.isin(starts << 32 | ends, ends << 32 | starts)


def face_centre(mesh: Mesh, rows: Ints) -> tuple[int, Floats] | None:
    """The triangle and weights of one polygon's centre of area, unless that is off the polygon."""
    if len(rows) == 1:
        return int(rows[0]), np.full(3, 1 / 3)
    corners = mesh.vertices[mesh.triangles[rows]].astype(np.float64)
    corners -= corners[0, 0].copy()
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.hypot.reduce(normals, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        spokes = corners - areas @ corners.mean(axis=1) / areas.sum()
        # Seen along the polygon's mean normal, so that a warped quad has a centre too.
        weights = np.cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]]) @ normals.sum(axis=0)
        weights /= weights.sum(axis=1, keepdims=True)
    insides = np.nan_to_num(weights.min(axis=1), nan=-np.inf)
    best = int(insides.argmax())
    if insides[best] < -1e-9:
        return None
    inside = np.maximum(weights[best], 0)
    return int(rows[best]), inside / inside.sum()
