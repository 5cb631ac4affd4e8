"""Triangle areas in space and in a texture, with exactly zero where only rounding gives one any."""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.connectivity.dihedral import side_vector

_THINNEST = 1e-3
"""A triangle higher than this share of its length has an area, however small it is."""


@compiled
def triangle_areas(vertices: np.ndarray, triangles: np.ndarray, tolerance: float) -> np.ndarray:
    """Zero for a needle no higher than `tolerance`, and NaN where a corner is not finite."""
    areas = np.empty(len(triangles))
    for row in range(len(triangles)):
        ux, uy, uz = side_vector(vertices, triangles[row, 0], triangles[row, 1])
        vx, vy, vz = side_vector(vertices, triangles[row, 1], triangles[row, 2])
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        third = (ux + vx) ** 2 + (uy + vy) ** 2 + (uz + vz) ** 2
        longest = max(ux * ux + uy * uy + uz * uz, vx * vx + vy * vy + vz * vz, third)
        areas[row] = _area(math.sqrt(x * x + y * y + z * z), longest, tolerance)
    return areas


@compiled
def signed_uv_areas(uvs: np.ndarray, corners: np.ndarray, precision: float) -> np.ndarray:
    """Positive where a triangle's UVs turn from u to v. `precision` is relative to their magnitude."""
    areas = np.empty(len(corners))
    for row in range(len(corners)):
        a, b, c = corners[row, 0], corners[row, 1], corners[row, 2]
        u, v = np.float64(uvs[b, 0]), np.float64(uvs[b, 1])
        ux, uy, vx, vy = u - uvs[a, 0], v - uvs[a, 1], uvs[c, 0] - u, uvs[c, 1] - v
        longest = max(ux * ux + uy * uy, vx * vx + vy * vy, (ux + vx) ** 2 + (uy + vy) ** 2)
        areas[row] = _area(ux * vy - uy * vx, longest, precision * max(abs(u), abs(v), math.sqrt(longest)))
    return areas


@inlined
def _area(doubled: float, longest_squared: float, tolerance: float) -> float:
    if not math.isfinite(doubled):
        return math.nan
    is_needle = doubled * doubled <= longest_squared * min(tolerance**2, _THINNEST**2 * longest_squared)
    return 0.0 if is_needle else doubled / 2
