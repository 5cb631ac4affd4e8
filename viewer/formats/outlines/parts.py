"""The polylines of a cut, object by object."""

from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.geometry.runs import groups_of
from viewer.scene.scene import Scene


class OutlinedPart(NamedTuple):
    name: str
    loops: list[Floats]
    """Each (n, 2), without its first point again."""
    curves: list[Floats]
    """Those that are open."""


def outlined_parts(scene: Scene, index: int) -> list[OutlinedPart]:
    """From the foot of the world's origin, so that a plane along an axis keeps the model's coordinates."""
    from viewer.scene.cuts import cut_of

    cut, parts = cut_of(scene, index), []
    points, sizes, objects = cut.polylines
    shift = cut.world_from_plane[:3, 3] @ cut.world_from_plane[:3, :2]
    polylines = np.split(points + shift, np.cumsum(sizes)[:-1])
    for number, rows in groups_of(objects):
        part = OutlinedPart("".join(filter(str.isprintable, scene.paths[number])), [], [])
        for line in (polylines[row] for row in rows):
            if np.array_equal(line[0], line[-1]):
                part.loops.append(line[:-1])
            else:
                part.curves.append(line)
        parts.append(part)
    return parts
