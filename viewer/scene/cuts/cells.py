"""The inside of a volume mesh in a plane, and the values there."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.transforms import transform_points
from viewer.scene.shapes.mesh import Mesh

_CROSSED_EDGES = {
    1: [[(0, 3), (1, 3), (2, 3)]],
    2: [[(0, 2), (0, 3), (1, 3)], [(0, 2), (1, 3), (1, 2)]],
    3: [[(0, 1), (0, 2), (0, 3)]],
}
"""By the number of a tetrahedron's corners above the plane, which come last: its triangles in the plane."""
_KEPT_EDGES = {
    0: [[(0, 0), (1, 1), (2, 2)]],
    1: [[(0, 0), (1, 1), (1, 2)], [(0, 0), (1, 2), (0, 2)]],
    2: [[(0, 0), (0, 1), (0, 2)]],
}
"""Likewise what a half-plane keeps of a triangle. An edge from a corner to itself is that corner."""


def slice_cells(
    mesh: Mesh, hidden: Bools | None, plane_from_object: Floats, tolerance: float, half_planes: Floats
) -> tuple[Floats, Ints]:
    """Anticlockwise triangles (m, 3, 2) in z = 0, and the tetrahedron of each, by marching tetrahedra.

    A cell is left out if it has a hidden face.
    """
    assert mesh.cells is not None
    placed, tetrahedra = transform_points(plane_from_object, mesh.vertices), mesh.cells.tetrahedra
    # The four flags of a tetrahedron, read as one number.
    flags = (placed[:, 2] > tolerance).take(tetrahedra).view(np.uint32)[:, 0]
    rows: Ints = np.flatnonzero((flags != 0) & (flags != 0x01010101))
    if hidden is not None and (faces := mesh.triangle_labels.faces) is not None:
        rows = rows[~np.isin(mesh.cells.numbers[rows], faces[hidden[: len(faces)]])]
    corners = placed[tetrahedra[rows]]
    heights = corners[:, :, 2]
    heights = np.where(heights > tolerance, heights, np.minimum(heights, 0))
    corners, rows = _split(corners[:, :, :2], heights, rows, _CROSSED_EDGES)
    for half_plane in half_planes:
        corners, rows = _split(corners, corners @ half_plane[:2] + half_plane[2], rows, _KEPT_EDGES)
    areas = signed_areas(corners)
    corners[areas < 0] = corners[areas < 0, ::-1]
    kept = np.abs(areas) > 0
    return corners[kept], rows[kept]


def signed_areas(corners: Floats) -> Floats:
    """Of triangles (m, 3, 2)."""
    ab, ac = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return (ab[:, 0] * ac[:, 1] - ab[:, 1] * ac[:, 0]) / 2


def values_in_cells(
    mesh: Mesh, values: NDArray[Any], tetrahedra: Ints, points: Floats, discrete: bool
) -> NDArray[Any]:
    """Values by vertex, at points (m, p, 3) of the mesh's own that lie in tetrahedra (m,).

    They are interpolated, and a `discrete` one is that of the heaviest corner.
    """
    assert mesh.cells is not None
    rows = mesh.cells.tetrahedra[tetrahedra]
    corners = mesh.vertices[rows].astype(np.float64)
    a, b, c = (corners[:, 1:] - corners[:, :1]).transpose(1, 0, 2)
    duals = np.stack([np.cross(b, c), np.cross(c, a), np.cross(a, b)], axis=2)
    with np.errstate(divide="ignore", invalid="ignore"):
        others = (points - corners[:, :1]) @ duals / np.einsum("ij,ij->i", a, duals[:, :, 0])[:, None, None]
    weights = np.concatenate([1 - others.sum(axis=2, keepdims=True), others], axis=2)
    if not discrete:
        return np.einsum("mpc,mc...->mp...", weights, values[rows])
    return values[np.take_along_axis(rows, weights.argmax(axis=2), axis=1)]


def _split(
    corners: Floats, heights: Floats, rows: Ints, cases: dict[int, list[list[tuple[int, int]]]]
) -> tuple[Floats, Ints]:
    """Triangles whose corners lie where the height is 0 on the edges that `cases` names, and their `rows`."""
    order = np.argsort(heights > 0, axis=1, kind="stable")
    corners, heights = (
        np.take_along_axis(corners, order[:, :, None], 1),
        np.take_along_axis(heights, order, 1),
    )
    counts, triangles, sources = (heights > 0).sum(axis=1), [], []
    for count, edges in cases.items():
        chosen = counts == count
        below, above = np.reshape(edges, (-1, 2)).T
        low, high = heights[chosen][:, below], heights[chosen][:, above]
        shares = np.divide(low, low - high, out=np.zeros_like(low), where=below != above)[:, :, None]
        start, end = corners[chosen][:, below], corners[chosen][:, above]
        triangles.append((start + shares * (end - start)).reshape(-1, 3, 2))
        sources.append(rows[chosen].repeat(len(edges)))
    return np.concatenate(triangles), np.concatenate(sources)
