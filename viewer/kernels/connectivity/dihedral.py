"""Face normals, and the angles at which neighbouring triangles meet."""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined

_SLIVER = 1e-6
"""A triangle lower than this share of its length has no normal of its own."""


@compiled
def unit_normals(vertices: np.ndarray, triangles: np.ndarray, twins: np.ndarray) -> np.ndarray:
    """float32 normals. A sliver takes that of the neighbour along its longest side, or else zero."""
    normals = np.zeros((len(triangles), 3), np.float32)
    donors = np.full(len(triangles), -1, np.int8)
    for row in range(len(triangles)):
        a, b, c = triangles[row, 0], triangles[row, 1], triangles[row, 2]
        ux, uy, uz = side_vector(vertices, a, b)
        vx, vy, vz = side_vector(vertices, b, c)
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        doubled_area = math.sqrt(x * x + y * y + z * z)
        first, second = ux * ux + uy * uy + uz * uz, vx * vx + vy * vy + vz * vz
        if doubled_area > _SLIVER * max(first, second):
            scale = 1 / doubled_area
            normals[row, 0], normals[row, 1], normals[row, 2] = x * scale, y * scale, z * scale
        else:
            third = (ux + vx) ** 2 + (uy + vy) ** 2 + (uz + vz) ** 2
            donors[row] = 2 if third >= max(first, second) else 1 if second > first else 0
    for row in range(len(triangles)):
        donor, sign = row, 1.0
        for _ in range(8):  # Slivers may lie side by side.
            if donors[donor] < 0 or twins[3 * donor + donors[donor]] < 0:
                break
            half_edge = 3 * donor + donors[donor]
            sign *= winding_sign(triangles, half_edge, twins[half_edge])
            donor = twins[half_edge] // 3
        if donor != row:
            for axis in range(3):
                normals[row, axis] = sign * normals[donor, axis]
    return normals


@compiled
def edge_cosines(triangles: np.ndarray, twins: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """The cosine of the turn across each half-edge, whatever the windings. -2 where it has no twin."""
    cosines = np.full(len(twins), -2, np.float32)
    for row in range(len(triangles)):
        for half_edge in range(3 * row, 3 * row + 3):
            twin = twins[half_edge]
            if twin > half_edge:
                other, cosine = twin // 3, np.float32(0)
                for axis in range(3):
                    cosine += normals[row, axis] * normals[other, axis]
                signed = max(float(cosine) * winding_sign(triangles, half_edge, twin), -1.0)
                cosines[half_edge] = cosines[twin] = signed
    return cosines


@compiled
def flood_smooth(twins: np.ndarray, cosines: np.ndarray, seed: int, least_cosine: float) -> np.ndarray:
    """The triangles that can be reached from one without crossing a sharper edge, nearest first."""
    seen = np.zeros(len(twins) // 3, np.bool_)
    queue = np.empty(len(seen), np.int32)
    seen[seed], queue[0], done, end = True, seed, 0, 1
    while done < end:
        for half_edge in range(3 * queue[done], 3 * queue[done] + 3):
            if cosines[half_edge] >= least_cosine and not seen[twins[half_edge] // 3]:
                queue[end] = twins[half_edge] // 3
                seen[queue[end]] = True
                end += 1
        done += 1
    return queue[:end].copy()


@inlined
def winding_sign(triangles: np.ndarray, half_edge: int, twin: int) -> float:
    """1 if two triangles are wound alike, so that they run their shared edge in opposite directions."""
    return -1.0 if triangles[half_edge // 3, half_edge % 3] == triangles[twin // 3, twin % 3] else 1.0


@inlined
def side_vector(vertices: np.ndarray, start: int, end: int) -> tuple[float, float, float]:
    return (
        np.float64(vertices[end, 0]) - np.float64(vertices[start, 0]),
        np.float64(vertices[end, 1]) - np.float64(vertices[start, 1]),
        np.float64(vertices[end, 2]) - np.float64(vertices[start, 2]),
    )
