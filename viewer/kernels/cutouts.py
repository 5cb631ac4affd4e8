"""Where a material's alpha cuts a surface out."""

import math
from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import pointer, record

REPEAT, CLAMP, MIRROR = range(3)

CUTOUTS = np.dtype(
    [
        # Addresses; 0 where the mesh has none. Values are float64 and indices int32.
        (name, np.int64)
        for name in ("materials", "material_of", "uvs", "uv_corners", "alphas", "alpha_corners")
    ]
)
MATERIAL = np.dtype(
    [
        ("least_alpha", np.float64),
        ("alpha", np.float64),
        ("pixels", np.int64),  # the address of RGBA bytes, or 0
        ("size", np.int64, 2),  # width and height
        ("wrap", np.int64, 2),
        ("image_from_uv", np.float64, (2, 3)),
    ]
)


@inlined
def is_cut_out(cutouts: Any, triangle: int, weights: Any) -> bool:
    index = pointer(cutouts.material_of, np.int32)[triangle] if cutouts.material_of else 0
    if index < 0:
        return False
    material = record(cutouts.materials, MATERIAL, index)
    alpha = material.alpha
    if cutouts.alphas:
        vertex_alpha = _blend(cutouts.alphas, 8, cutouts.alpha_corners + 12 * triangle, weights)
        alpha *= 1.0 if math.isnan(vertex_alpha) else vertex_alpha
    if material.pixels and cutouts.uvs:
        u = _blend(cutouts.uvs, 16, cutouts.uv_corners + 12 * triangle, weights)
        v = _blend(cutouts.uvs + 8, 16, cutouts.uv_corners + 12 * triangle, weights)
        if math.isfinite(u + v):
            texel = _texel(material, 1, u, v) * material.size[0] + _texel(material, 0, u, v)
            alpha *= pointer(material.pixels, np.uint8)[4 * texel + 3] / 255
    return alpha < material.least_alpha


@inlined
def _blend(values: int, step: int, corners: int, weights: Any) -> float:
    rows = pointer(corners, np.int32)
    a = pointer(values + step * rows[0], np.float64)[0]
    b = pointer(values + step * rows[1], np.float64)[0]
    c = pointer(values + step * rows[2], np.float64)[0]
    return a + weights[1] * (b - a) + weights[2] * (c - a)


@inlined
def _texel(material: Any, axis: int, u: float, v: float) -> int:
    """The nearest texel's column (axis 0) or row (axis 1), as OpenGL wraps it."""
    size, matrix = material.size[axis], material.image_from_uv
    place = (matrix[axis, 0] * u + matrix[axis, 1] * v + matrix[axis, 2]) * size
    index = math.floor(place) if abs(place) < 2.0**60 else 0
    if material.wrap[axis] == CLAMP:
        return min(max(index, 0), size - 1)
    if material.wrap[axis] == REPEAT:
        return index % size
    index %= 2 * size
    return min(index, 2 * size - 1 - index)
