"""Linear blend skinning, as `geometry/skinning.py` has it, with a matrix's column in each SIMD vector."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import address_of, load, pointer
from viewer.kernels.records import Address, Int, Numbers
from viewer.kernels.simd.functions import make_vector
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import cross, dot

Rows = NDArray[Any]


def skin_vertices(
    positions: Rows,
    normals: Rows | None,
    tangents: Rows | None,
    transforms: Rows,
    joints: Rows,
    weights: Rows,
) -> tuple[Rows, Rows | None, Rows | None]:
    """`joints` (n, k) must all be rows of `transforms` (j, 4, 4). Normals and tangents come as float32."""
    columns = np.zeros((len(transforms), 4, 4))
    columns[:, :, :3] = transforms[:, :3].mT
    inputs = [
        np.ascontiguousarray(rows, kind)
        for rows, kind in ((positions, np.float64), (joints, np.int32), (weights, np.float64))
    ]
    moved = np.empty(positions.shape)
    turned = [None if rows is None else np.array(rows, np.float32, order="C") for rows in (normals, tangents)]
    addresses = [0 if rows is None else address_of(rows) for rows in (columns, *inputs, moved, *turned)]
    _skin(len(positions), joints.shape[1], *addresses)
    return moved, turned[0], turned[1]


def prepare_skinning() -> None:
    """Compile the kernel now, so that the first frame of an animation does not wait for it."""
    _skin(0, 0, 0, 0, 0, 0, 0, 0, 0)


@inlined
def _write_direction(row: Numbers, direction: Vec3) -> None:
    length = math.sqrt(dot(direction, direction))
    scaled = direction * (1 / length if length > 0 else 0.0)
    row[0], row[1], row[2] = scaled[0], scaled[1], scaled[2]


@compiled
def _skin(
    count: Int,
    influences: Int,
    columns_address: Address,
    positions: Address,
    joints_address: Address,
    weights_address: Address,
    moved: Address,
    normals: Address,
    tangents: Address,
) -> None:
    """Normals and tangents are turned in place, unless their address is 0."""
    columns = pointer(columns_address, np.float64)
    joints, weights = pointer(joints_address, np.int32), pointer(weights_address, np.float64)
    for vertex in range(count):
        x = y = z = offset = make_vector((0.0, 0.0, 0.0, 0.0))
        for slot in range(vertex * influences, (vertex + 1) * influences):
            weight, first = weights[slot], 16 * np.int64(joints[slot])
            x = x + load(columns, first, 4) * weight
            y = y + load(columns, first + 4, 4) * weight
            z = z + load(columns, first + 8, 4) * weight
            offset = offset + load(columns, first + 12, 4) * weight
        bound, posed = pointer(positions + 24 * vertex, np.float64), pointer(moved + 24 * vertex, np.float64)
        point = x * bound[0] + y * bound[1] + z * bound[2] + offset
        posed[0], posed[1], posed[2] = point[0], point[1], point[2]
        if normals:
            row = pointer(normals + 12 * vertex, np.float32)
            a, b, c = np.float64(row[0]), np.float64(row[1]), np.float64(row[2])
            _write_direction(row, cross(y, z) * a + cross(z, x) * b + cross(x, y) * c)
        if tangents:
            row = pointer(tangents + 16 * vertex, np.float32)
            _write_direction(row, x * np.float64(row[0]) + y * np.float64(row[1]) + z * np.float64(row[2]))
