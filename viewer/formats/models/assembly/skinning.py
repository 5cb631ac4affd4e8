"""Moves vertices with the joints of a skeleton."""

import numpy as np

from viewer.geometry.arrays import Floats, Ints, unit
from viewer.progress import report

_BLOCK = 32_768


def apply_skin(
    positions: Floats, normals: Floats | None, transforms: Floats, joints: Ints, weights: Floats
) -> tuple[Floats, Floats | None]:
    """Positions and normals (n, 3) under a blend of `transforms`, by `joints` and `weights` (n, k).

    Weights count relative to their sum, as files round them. A vertex with none follows its first joint.
    """
    moved = np.empty(positions.shape)
    turned = None if normals is None else np.empty(normals.shape, np.float32)
    affine = np.ascontiguousarray(transforms[:, :3]).reshape(-1, 12)
    for start in range(0, len(positions), _BLOCK):
        report("Posing skins", start / len(positions))
        rows = slice(start, start + _BLOCK)
        shares = weights[rows].astype(np.float64)
        shares[~shares.any(axis=1), 0] = 1
        shares /= shares.sum(axis=1, keepdims=True)
        blend = np.zeros((len(shares), 12))
        for column in np.flatnonzero(shares.any(axis=0)):
            blend += shares[:, column, None] * affine[joints[rows, column]]
        linear, offset = blend.reshape(-1, 3, 4)[:, :, :3], blend[:, 3::4]
        moved[rows] = np.einsum("nij,nj->ni", linear, positions[rows]) + offset
        if normals is not None and turned is not None:
            cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
            turned[rows] = unit(np.einsum("nij,nj->ni", cofactors, normals[rows]))
    return moved, turned
