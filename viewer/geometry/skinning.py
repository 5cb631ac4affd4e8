"""Linear blend skinning (Magnenat-Thalmann, Laperrière and Thalmann 1988), in NumPy.

It serves the readers, which must not wait for numba. `kernels/skinning.py` does the same for each frame.
"""

from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats, Ints, unit
from viewer.progress import report

_BLOCK = 32_768


class SkinVertices(NamedTuple):
    positions: Floats
    """(n, 3)."""
    normals: Floats | None = None
    """(n, 3)."""
    tangents: Floats | None = None
    """(n, 4), the last being the bitangent's sign."""


def normalized_weights(weights: Floats) -> Floats:
    """Weights (n, k) count relative to their sum, as files round them. With none, the first joint has all."""
    shares = weights.astype(np.float64)
    shares[~shares.any(axis=1), 0] = 1
    return shares / shares.sum(axis=1, keepdims=True)


def apply_skin(bound: SkinVertices, transforms: Floats, joints: Ints, weights: Floats) -> SkinVertices:
    """The vertices under a blend of `transforms` (j, 4, 4), by `joints` and normalised `weights` (n, k)."""
    positions = np.empty(bound.positions.shape)
    normals, tangents = (None if rows is None else rows.astype(np.float32) for rows in bound[1:])
    affine = np.ascontiguousarray(transforms[:, :3]).reshape(-1, 12)
    for start in range(0, len(positions), _BLOCK):
        report("Posing skins", start / len(positions))
        rows = slice(start, start + _BLOCK)
        shares = weights[rows]
        blend = np.zeros((len(shares), 12))
        for column in np.flatnonzero(shares.any(axis=0)):
            blend += shares[:, column, None] * affine[joints[rows, column]]
        linear, offset = blend.reshape(-1, 3, 4)[:, :, :3], blend[:, 3::4]
        positions[rows] = np.einsum("nij,nj->ni", linear, bound.positions[rows]) + offset
        if normals is not None:
            cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
            normals[rows] = _turned(cofactors, normals[rows])
        if tangents is not None:
            tangents[rows, :3] = _turned(linear, tangents[rows, :3])
    return SkinVertices(positions, normals, tangents)


def _turned(matrices: Floats, directions: Floats) -> Floats:
    """NaN, which stands where a file gives none, stays."""
    return np.where(np.isnan(directions), np.nan, unit(np.einsum("nij,nj->ni", matrices, directions)))
