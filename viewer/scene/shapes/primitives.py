"""Simple meshes, centred on the origin, with y as their axis."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Ints, unit
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.mesh import Mesh

_SEGMENTS = 64
_TUBE_SEGMENTS = 32
# Corner n has the high x, y and z where n has the bits 4, 2 and 1.
_BOX_SIDES = [(4, 6, 7, 5), (0, 1, 3, 2), (2, 3, 7, 6), (0, 4, 5, 1), (1, 5, 7, 3), (0, 2, 6, 4)]


def box(size: Sequence[float] = (1, 1, 1)) -> Mesh:
    """Six quads on eight vertices, in the order +x, -x, +y, -y, +z, -z."""
    return _stretched(_unit_box(), size)


def plane(size: Sequence[float] = (1, 1)) -> Mesh:
    """One quad that spans x and z, and faces +y."""
    return _stretched(_unit_plane(), (size[0], 1, size[1]))


def cylinder(radius: float = 0.5, height: float = 1.0) -> Mesh:
    return _stretched(_unit_cylinder(), (radius, height, radius))


def cone(radius: float = 0.5, height: float = 1.0) -> Mesh:
    """The tip points to +y."""
    outline = [(0, -height / 2), (radius, -height / 2), (0, height / 2)]
    return _revolved(outline, [(0, 1), (1, 2)], [[(0, -1)] * 2, [unit((height, radius)).tolist()] * 2])


def torus(radius: float = 1.0, tube: float = 0.25) -> Mesh:
    """`radius` reaches the middle of the tube, and `tube` is the tube's own radius."""
    around = _circle(_TUBE_SEGMENTS)
    bands = [(ring, (ring + 1) % len(around)) for ring in range(len(around))]
    return _revolved(np.add((radius, 0), tube * around), bands, around[bands])


@cache
def _unit_box() -> Mesh:
    return Mesh(np.indices((2, 2, 2)).reshape(3, 8).T - 0.5, _BOX_SIDES)


@cache
def _unit_plane() -> Mesh:
    return Mesh(np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]]) / 2, [(0, 1, 2, 3)])


@cache
def _unit_cylinder() -> Mesh:
    outline = [(0, -0.5), (1, -0.5), (1, 0.5), (0, 0.5)]
    return _revolved(outline, [(0, 1), (1, 2), (2, 3)], [[(0, -1)] * 2, [(1, 0)] * 2, [(0, 1)] * 2])


def _stretched(mesh: Mesh, factors: Sequence[float]) -> Mesh:
    """Shares all but the vertices, as a scene may hold a hundred thousand sizes. The normals must hold."""
    vertices, bounds = mesh.vertices * factors, mesh.bounds * np.abs(factors)
    vertices.flags.writeable = bounds.flags.writeable = False
    return Mesh.unchecked(vertices, mesh.topology, dict(mesh.attributes), bounds=bounds)


def _circle(count: int) -> Floats:
    """Cosines and sines (count, 2), built from one quarter so that the points on the axes are exact."""
    quarter = np.exp(0.5j * np.pi * np.arange(count // 4) / (count // 4))
    return np.outer([1, 1j, -1, -1j], quarter).view(np.float64).reshape(-1, 2) + 0.0


def _revolved(outline: ArrayLike, bands: ArrayLike, band_normals: ArrayLike) -> Mesh:
    """Sweep `outline` (k, 2), as distances from the y axis and heights, once around that axis.

    Each of `bands` (b, 2) joins two of its points, and has a normal at both ends (b, 2, 2).
    """
    cos, sin = _circle(_SEGMENTS).T

    def swept(pairs: ArrayLike) -> Floats:
        out, height = np.reshape(pairs, (-1, 2)).T[..., None]
        return np.stack([out * cos, height + 0 * cos, -out * sin], axis=-1).reshape(-1, 3) + 0.0

    def triangles_of(rings: ArrayLike) -> Ints:
        steps = (np.arange(_SEGMENTS)[:, None, None] + [[0, 1, 1], [0, 1, 0]]) % _SEGMENTS
        ends = np.reshape(rings, (-1, 1, 2))[..., [[0, 0, 1], [0, 1, 1]]]
        return (ends * _SEGMENTS + steps).reshape(-1, 3)

    # A point on the axis is one vertex, not a ring, so that the surface is closed.
    rings = swept(outline)
    on_axis = ~rings[:, [0, 2]].any(axis=1)
    is_new = ~on_axis | (np.arange(len(rings)) % _SEGMENTS == 0)
    triangles = (np.cumsum(is_new) - 1)[triangles_of(bands)]
    kept = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    normals = Attribute(swept(band_normals), triangles_of(np.arange(np.size(bands)))[kept])
    return Mesh(rings[is_new], triangles[kept], normals=normals)
