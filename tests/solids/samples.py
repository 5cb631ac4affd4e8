"""Solids as files really hold them, each with the boxes that it is made of."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box

POSES = {
    "as it is": np.eye(4),
    "turned": translation((3, -7, 2)) @ rotation((1, 2, 3), 37),
    "mirrored": rotation((3, 1, -2), 110) @ scaling((1, -1, 1)),
    "far away": translation((5e5, 4e6, 300)) @ rotation((0, 1, 1), 20),
}


def block(low, high, other_diagonals=False):
    """The corners (12, 3, 3) of a box's triangles."""
    cube = box()
    triangles = cube.triangles
    if other_diagonals:
        quads = np.column_stack([triangles[::2], triangles[1::2, 2]])
        triangles = quads[:, [1, 2, 3, 1, 3, 0]].reshape(-1, 3)
    return np.where(cube.vertices > 0, high, low).astype(float)[triangles]


def inverted(corners):
    return corners[:, ::-1]


def scrambled(corners):
    """With every other triangle flipped."""
    return np.where((np.arange(len(corners)) % 2 == 0)[:, None, None], corners, inverted(corners))


def soup(*parts, pose=None, dtype=np.float64):
    """An unwelded mesh, as from an STL."""
    points = np.concatenate(parts).reshape(-1, 3)
    points = points if pose is None else transform_points(pose, points)
    return Mesh(points.astype(dtype), np.arange(len(points)).reshape(-1, 3))


class Sample(NamedTuple):
    parts: list
    boxes: list
    """Low corner, high corner, and whether it is material. Later ones override earlier ones."""

    def holds(self, points):
        inside = np.zeros(len(points), bool)
        for low, high, is_material in self.boxes:
            inside[((points > low) & (points < high)).all(axis=1)] = is_material
        return inside

    def voxels(self):
        """Which unit cubes from -1 to 11 are material."""
        return self.holds(np.indices((12, 12, 12)).reshape(3, -1).T - 0.5).reshape(12, 12, 12)


def _with_t_junctions(corners):
    (a, b, c), rest = corners[0], corners[1:]
    along = [a + (b - a) * share for share in (0, 0.25, 0.5, 0.875, 1)]
    return np.concatenate([[(start, end, c) for start, end in pairwise(along)], rest])


def _samples():
    whole, hole, core = ((0, 0, 0), (8, 8, 8)), ((1, 1, 1), (7, 7, 7)), ((3, 3, 3), (5, 5, 5))
    left, right = ((0, 0, 0), (4, 8, 8)), ((4, 0, 0), (8, 8, 8))
    boss, flush, diagonal = ((2, 2, 3), (5, 6, 10)), ((0, 0, 0), (10, 8, 8)), ((8, 8, 0), (10, 10, 8))
    level = ((6, 2, 0), (10, 5, 8))
    cube, solid = block(*whole), [(*whole, True)]
    hollow, hollowed = [cube, inverted(block(*hole))], [*solid, (*hole, False)]
    partitioned = np.concatenate([block(*left), np.delete(block(*right), [2, 3], axis=0)])
    return {
        "plain": Sample([cube], solid),
        "inside out": Sample([inverted(cube)], solid),
        "wound both ways": Sample([scrambled(cube)], solid),
        "stored twice": Sample([cube, cube], solid),
        "partly stored twice": Sample([cube, cube[3:8]], solid),
        "double-sided": Sample([cube, inverted(cube)], solid),
        "twice with other diagonals": Sample([cube, block(*whole, True)], solid),
        "T-junctions": Sample([_with_t_junctions(cube)], solid),
        "hollow": Sample(hollow, hollowed),
        "hollow and inside out": Sample([*map(inverted, hollow)], hollowed),
        "hollow and stored twice": Sample(hollow * 2, hollowed),
        "hollow and double-sided": Sample([*hollow, *map(inverted, hollow)], hollowed),
        "hollow and wound both ways": Sample([*map(scrambled, hollow)], hollowed),
        "loose core": Sample([*hollow, block(*core)], [*hollowed, (*core, True)]),
        "buried": Sample([cube, block(*core)], solid),
        "overlapping": Sample([cube, block(*boss)], [*solid, (*boss, True)]),
        "overlapping, one inside out": Sample([cube, inverted(block(*boss))], [*solid, (*boss, True)]),
        "overlapping in shared planes": Sample([cube, block(*level)], [*solid, (*level, True)]),
        "overlapping from one face": Sample([cube, block(*flush)], [(*flush, True)]),
        "face to face": Sample([block(*left), block(*right)], solid),
        "face to face, other diagonals": Sample([block(*left), block(*right, True)], solid),
        "face to face, one inside out": Sample([block(*left), inverted(block(*right))], solid),
        "edge to edge": Sample([cube, block(*diagonal)], [*solid, (*diagonal, True)]),
        "edge to edge, wound both ways": Sample(
            [scrambled(cube), scrambled(block(*diagonal))], [*solid, (*diagonal, True)]
        ),
        "partitioned": Sample([partitioned], solid),
    }


SAMPLES = _samples()
