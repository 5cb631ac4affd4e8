"""The alpha test: where a material's alpha cuts a surface out."""

import math
from typing import Annotated

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import pointer, record
from viewer.kernels.records import Address, Int, Numbers, dtype_of
from viewer.kernels.simd.types import Triple

REPEAT, CLAMP, MIRROR = range(3)


class Cutouts:
    """A mesh's arrays, or 0 where it has none. Values are float64 and indices int32."""

    materials: Address
    material_of: Address
    uvs: Address
    uv_corners: Address
    alphas: Address
    alpha_corners: Address


class AlphaMask:
    least_alpha: float
    alpha: float
    pixels: Address  # RGBA bytes, or 0
    size: Annotated[Numbers, np.int64, 2]  # width and height
    wrap: Annotated[Numbers, np.int64, 2]
    image_from_uv: Annotated[Numbers, np.float64, (2, 3)]


CUTOUTS, ALPHA_MASK = dtype_of(Cutouts), dtype_of(AlphaMask)


@inlined
def is_cut_out(cutouts: Cutouts, triangle: Int, weights: Triple) -> bool:
    index = pointer(cutouts.material_of, np.int32)[triangle] if cutouts.material_of else 0
    if index < 0:
        return False
    material = record(cutouts.materials, ALPHA_MASK, index)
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
def _blend(values: Address, step: Int, corners: int, weights: Triple) -> float:
    rows = pointer(corners, np.int32)
    a = pointer(values + step * rows[0], np.float64)[0]
    b = pointer(values + step * rows[1], np.float64)[0]
    c = pointer(values + step * rows[2], np.float64)[0]
    return a + weights[1] * (b - a) + weights[2] * (c - a)


@inlined
def _texel(material: AlphaMask, axis: Int, u: float, v: float) -> int:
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
