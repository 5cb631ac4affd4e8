"""Which of a mesh's shells are cavities."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, unit
from viewer.kernels.bvh.build import build_blases
from viewer.scene.solids.shells import Shells
from viewer.scene.solids.winding import windings_about

_MOST_SAMPLED = 100_000
"""Triangles in all, beside the first of each shell."""
_NEAR_CORNERS = 0.01 + 0.97 * np.eye(3)


def cavities_among(shells: Shells, vertices: Floats, triangles: Ints, labels: Ints, depth: float) -> Bools:
    """By label, for `triangles` that are wound outward. Each shell is tested `depth` under its surface.

    A cavity lies wholly in larger shells, and the file winds it against them. If the file's winding says
    nothing, material and cavity alternate.
    """
    stated = shells.stated[shells.volumes > 0]
    if len(stated) < 2 or abs(stated.sum()) == len(stated):
        return np.zeros(len(shells.volumes), bool)
    ranks = np.argsort(np.argsort(-shells.volumes, kind="stable"))[labels]
    smaller = np.flatnonzero(ranks > 0)
    sampled = np.union1d(
        smaller[:: 1 + len(smaller) // _MOST_SAMPLED], np.unique(labels, return_index=True)[1]
    )
    corners = vertices[triangles[sampled]].astype(np.float64)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    points = (_NEAR_CORNERS @ corners - depth * unit(normals)[:, None]).reshape(-1, 3)
    owners, larger = labels[sampled].repeat(3), (ranks, ranks[sampled].repeat(3))

    bvh = build_blases([(vertices, triangles)])
    layers = windings_about(bvh, points, ranks=larger)
    opposition = windings_about(bvh, points, shells.stated[labels], larger) * shells.stated[owners]
    is_hollow = np.where(opposition == 0, layers % 2 == 1, opposition < 0)
    is_cavity = shells.volumes > 0
    is_cavity[owners[~is_hollow]] = False
    return is_cavity
