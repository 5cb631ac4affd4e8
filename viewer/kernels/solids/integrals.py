"""Area, volume and their first moments, by the divergence theorem (Zhang and Chen 2001, "Efficient Feature
Extraction for 2D/3D Objects in Mesh Representation")."""

import math

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import record
from viewer.kernels.records import Address, Numbers
from viewer.kernels.simd.functions import make_vector
from viewer.kernels.simd.types import Triple, Vec3
from viewer.kernels.simd.vec3 import cross, dot

AREA, VOLUME, AREA_MOMENT, VOLUME_MOMENT = 0, 1, 2, 5
"""The columns of the result. Each moment takes three."""


@compiled
def integrate(
    mesh: Address, weights: Numbers, labels: Numbers, count: int, origin: Numbers, linear: Numbers
) -> Numbers:
    """The sums (count, 8) for each label, of the triangles of a Blas at `linear @ (corner - origin)`.

    A negative weight flips a triangle.
    """
    blas, sums = record(mesh, BLAS, 0), np.zeros((count, 8))
    for triangle in range(blas.count):
        weight, label = weights[triangle], labels[triangle]
        if weight == 0:
            continue
        a = _placed(corner_at(blas, triangle, 0), origin, linear)
        b = _placed(corner_at(blas, triangle, 1), origin, linear)
        c = _placed(corner_at(blas, triangle, 2), origin, linear)
        normal, total = cross(b - a, c - a), a + b + c
        area, volume = abs(weight) * math.sqrt(dot(normal, normal)) / 2, weight * dot(a, normal) / 6
        sums[label, AREA] += area
        sums[label, VOLUME] += volume
        for axis in range(3):
            sums[label, AREA_MOMENT + axis] += area * total[axis] / 3
            sums[label, VOLUME_MOMENT + axis] += volume * total[axis] / 4
    return sums


@inlined
def _placed(point: Triple, origin: Numbers, linear: Numbers) -> Vec3:
    x, y, z = point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]
    return make_vector(
        (
            linear[0, 0] * x + linear[0, 1] * y + linear[0, 2] * z,
            linear[1, 0] * x + linear[1, 1] * y + linear[1, 2] * z,
            linear[2, 0] * x + linear[2, 1] * y + linear[2, 2] * z,
            0.0,
        )
    )
