"""Ray against box: the slab test (Kay and Kajiya 1986), in float32, on eight boxes or eight rays at once.

It is conservative, as in Ize 2013, "Robust BVH Ray Traversal": it may let a ray into a box that it narrowly
misses, and never the reverse, so it has no say in a result.
"""

from typing import TypeAlias

import numpy as np

from viewer.kernels.bvh.nodes import HIGH_PLANES, WIDTH
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer, store
from viewer.kernels.records import Address, Int, Numbers
from viewer.kernels.simd.functions import (
    absolute,
    bitmask,
    broadcast,
    convert,
    maximum,
    minimum,
    reinterpret,
    where,
)
from viewer.kernels.simd.types import Float32x8, Int32x8, Mask, PerRay, Vec3PerRay
from viewer.kernels.traverse.wavefront import RAY_BITS, TRAVERSAL_ROW, Wavefront, magnitudes

Interval: TypeAlias = tuple[Int32x8, Int32x8]
"""Where a ray enters and leaves, as the bits of floats."""

_ORIGIN_ROUNDING = 2.0**-21
"""Of a coordinate: covers its rounding to float32, and its share of the test's own rounding."""
_FLOAT64_ROUNDING = 2.0**-44
"""Also covers carrying the ray into an object, as a single-level BVH does after the boxes are tested."""
_LARGEST = 1e37
_RELATIVE_PADDING = 1 + 2.0**-20
"""Covers the rounding of a t_max, and of the distances that it is compared with."""
_ABSOLUTE_PADDING = 2.0**-120
"""Beyond relative padding: underflow, and a t_max of -0.0."""


@inlined
def intersect_boxes(wave: Wavefront, traversal: Int, node: Address) -> tuple[Int32x8, Mask]:
    """Where a traversal enters each box of the node at an address, and whether it does."""
    planes = pointer(node, np.float32)
    x = _slabs_of_node(wave, traversal, planes)
    y = _slabs_of_node(wave, TRAVERSAL_ROW + traversal, planes)
    z = _slabs_of_node(wave, 2 * TRAVERSAL_ROW + traversal, planes)
    return _overlap(x, y, z, broadcast(wave.box_t_max[traversal], 8))


@inlined
def rays_in_box(wave: Wavefront, first: Int, slot: Address) -> int:
    """A bit for each of eight traversals, which run the same way along each axis, that meets one box."""
    planes = pointer(slot, np.float32)
    x = _slab_of_rays(wave, first, planes)
    y = _slab_of_rays(wave, TRAVERSAL_ROW + first, planes)
    z = _slab_of_rays(wave, 2 * TRAVERSAL_ROW + first, planes)
    return bitmask(_overlap(x, y, z, load(wave.box_t_max, first, 8))[1])


@inlined
def _slabs_of_node(wave: Wavefront, at: Int, planes: Numbers) -> Interval:
    """The results are the floats' bits, which order alike from zero up and are quicker to compare.

    A NaN comes only from a ray that runs along a box's padding, which may as well hit as miss.
    """
    near, far = load(planes, wave.near_plane[at], 8), load(planes, wave.far_plane[at], 8)
    enter = (near - wave.near_origin[at]) * wave.near_reciprocal[at]
    leave = (far - wave.far_origin[at]) * wave.far_reciprocal[at]
    return reinterpret(enter, np.int32), reinterpret(leave, np.int32)


@inlined
def _slab_of_rays(wave: Wavefront, at: Int, planes: Numbers) -> Interval:
    reciprocal = load(wave.near_reciprocal, at, 8)
    enter = (planes[wave.near_plane[at]] - load(wave.near_origin, at, 8)) * reciprocal
    leave = (planes[wave.far_plane[at]] - load(wave.far_origin, at, 8)) * reciprocal
    return reinterpret(enter, np.int32), reinterpret(leave, np.int32)


@inlined
def _overlap(x: Interval, y: Interval, z: Interval, t_max: Float32x8) -> tuple[Int32x8, Mask]:
    """A ray is in a box while it is in all three slabs."""
    enter = maximum(maximum(x[0], y[0]), maximum(z[0], 0))
    leave = minimum(minimum(x[1], y[1]), minimum(z[1], reinterpret(t_max, np.int32)))
    return enter, enter <= leave


@inlined
def precompute_box_test(
    wave: Wavefront,
    first: Int,
    line: tuple[Vec3PerRay, Vec3PerRay],
    centre: Numbers,
    start: PerRay,
    wanted: Mask,
) -> int:
    """Prepare rays for a BVH. They begin at the distance `start`, so a far origin costs no precision.

    Those that are not `wanted` will meet no box. Returns a bit for each ray whose numbers are in range.
    """
    (origin, direction), ray = line, first & RAY_BITS
    length = load(wave.length, ray, start)
    longest = maximum(maximum(absolute(direction[0]), absolute(direction[1])), absolute(direction[2]))
    step = start / length
    size = magnitudes(origin) + magnitudes(direction) * absolute(step)
    size = size + (abs(centre[0]) + abs(centre[1]) + abs(centre[2]))
    for axis in range(3):
        at, reciprocal = axis * TRAVERSAL_ROW + first, longest / direction[axis]
        near, backward = (origin[axis] - centre[axis]) + direction[axis] * step, reciprocal < 0.0
        # Two origins, one a little ahead and one a little behind, widen every box for free.
        pad = absolute(near) * _ORIGIN_ROUNDING + size * _FLOAT64_ROUNDING
        pad = where(backward, -pad, pad)
        store(wave.near_origin, at, convert(maximum(minimum(near + pad, _LARGEST), -_LARGEST), np.float32))
        store(wave.far_origin, at, convert(maximum(minimum(near - pad, _LARGEST), -_LARGEST), np.float32))
        store(wave.near_reciprocal, at, convert(reciprocal, np.float32))
        store(wave.far_reciprocal, at, convert(reciprocal, np.float32))
        low_plane = broadcast(np.int32(WIDTH * axis), start)
        store(wave.near_plane, at, where(backward, low_plane + HIGH_PLANES, low_plane))
        store(wave.far_plane, at, where(backward, low_plane, low_plane + HIGH_PLANES))
    rate = longest / length * _RELATIVE_PADDING
    store(wave.box_start, first, start)
    store(wave.box_rate, first, rate)
    t_max = (load(wave.t_max, ray, start) - start) * rate + _ABSOLUTE_PADDING
    store(wave.box_t_max, first, convert(where(wanted, t_max, -1.0), np.float32))
    return bitmask((size < np.inf) & (longest > 0.0))


@inlined
def update_box_t_max(wave: Wavefront, traversal: Int, t_max: float) -> None:
    reach = t_max - wave.box_start[traversal]
    wave.box_t_max[traversal] = reach * wave.box_rate[traversal] + _ABSOLUTE_PADDING
