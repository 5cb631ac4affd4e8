"""Patches of triangles that are joined by manifold edges, each wound one way."""

import numpy as np

from viewer.kernels.compiling import compiled
from viewer.kernels.records import Numbers


@compiled
def orient_patches(triangles: Numbers, twins: Numbers, used: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """Flood fill across half-edge twins.

    Returns each triangle's patch (-1 if unused), its sense (-1 if it must be flipped to agree with the
    first of its patch), and whether each patch is orientable.
    """
    patches, senses = np.full(len(triangles), -1, np.int32), np.zeros(len(triangles), np.int8)
    orientable, waiting = np.ones(len(triangles), np.bool_), np.empty(len(triangles), np.int32)
    count = 0
    for seed in range(len(triangles)):
        if patches[seed] >= 0 or not used[seed]:
            continue
        patches[seed], senses[seed], waiting[0], top = count, 1, seed, 1
        while top:
            top -= 1
            triangle = waiting[top]
            for corner in range(3):
                twin = twins[triangle, corner]
                if twin < 0:
                    continue
                other = twin // 3
                # Neighbours that agree run along their shared edge in opposite directions.
                agrees = triangles[other, twin - 3 * other] != triangles[triangle, corner]
                sense = senses[triangle] if agrees else -senses[triangle]
                if patches[other] < 0:
                    patches[other], senses[other], waiting[top] = count, sense, other
                    top += 1
                elif senses[other] != sense:
                    orientable[count] = False
        count += 1
    return patches, senses, orientable[:count]
