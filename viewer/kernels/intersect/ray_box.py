"""Ray against the eight boxes of a node: the slab test (Kay and Kajiya 1986), in float32.

It is conservative, as in Ize 2013, "Robust BVH Ray Traversal": it may let a ray into a box that it narrowly
misses, and never the reverse, so it has no say in a result.
"""

from typing import TypeAlias

import numpy as np

from viewer.kernels.bvh.nodes import HIGH_PLANES, WIDTH
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer, store
from viewer.kernels.records import Address, Int, Numbers
from viewer.kernels.simd.functions import absolute, broadcast, convert, make_vector, reinterpret, where
from viewer.kernels.simd.types import Float32x8, Int32x8, Mask, Simd, Vec3
from viewer.kernels.simd.vec3 import magnitude
from viewer.kernels.simd.vectors import maximum, minimum
from viewer.kernels.traverse.rays import Ray

Interval: TypeAlias = tuple[Int32x8, Int32x8]
"""Where a ray enters and leaves, as the bits of floats."""

_ORIGIN_ROUNDING = 2.0**-21
"""Of a coordinate: covers its rounding to float32, and its share of the test's own rounding."""
_FLOAT64_ROUNDING = 2.0**-45
"""Also covers carrying the ray into an object, as a single-level BVH does after the boxes are tested."""
_LARGEST = 1e37
RELATIVE_PADDING = 1 + 2.0**-20
"""Covers the rounding of a t_max, and of the distances that it is compared with."""
ABSOLUTE_PADDING = 2.0**-120
"""Beyond relative padding: underflow, a t_max of -0.0, and a slot in the low bits of an entry of 0."""


@inlined
def slab(
    near: Float32x8,
    far: Float32x8,
    near_origin: Float32x8 | float,
    far_origin: Float32x8 | float,
    reciprocal: Float32x8 | float,
) -> Interval:
    """Where a ray enters and leaves the space between two planes.

    The results are the floats' bits, which order alike from zero up and are quicker to compare. A
    NaN comes only from a ray that runs along a box's padding, which may as well hit as miss.
    """
    enter, leave = (near - near_origin) * reciprocal, (far - far_origin) * reciprocal
    return reinterpret(enter, np.int32), reinterpret(leave, np.int32)


@inlined
def overlap(x: Interval, y: Interval, z: Interval, t_max: Float32x8) -> tuple[Int32x8, Mask]:
    """A ray is in a box while it is in all three slabs. Returns where it enters, and whether it does."""
    enter = maximum(maximum(x[0], y[0]), maximum(z[0], 0))
    leave = minimum(minimum(x[1], y[1]), minimum(z[1], reinterpret(t_max, np.int32)))
    return enter, enter <= leave


@inlined
def intersect_boxes(ray: Ray, node: Address) -> tuple[Int32x8, Mask]:
    """`overlap` for each box of the node at an address."""
    planes, t_max = pointer(node, np.float32), broadcast(ray.box_t_max, 8)
    return overlap(_slab(ray, planes, 0), _slab(ray, planes, 1), _slab(ray, planes, 2), t_max)


@inlined
def _slab(ray: Ray, planes: Numbers, axis: Int) -> Interval:
    near_plane = ray.box_ray.near_planes[axis]
    near, far = load(planes, near_plane, 8), load(planes, 2 * WIDTH * axis + HIGH_PLANES - near_plane, 8)
    return slab(
        near, far, ray.box_ray.near_origin[axis], ray.box_ray.far_origin[axis], ray.box_ray.reciprocal[axis]
    )


@inlined
def precompute_box_test(ray: Ray, origin: Vec3, direction: Vec3, centre: Vec3, start: float) -> None:
    """Prepare a ray for a BVH. It begins at the distance `start`, so a far origin costs no precision."""
    sizes = absolute(direction)
    longest = max(sizes[0], sizes[1], sizes[2])
    near = (origin - centre) + direction * (start / ray.length)
    size = magnitude(absolute(origin) + absolute(centre) + absolute(near))
    near_origin, far_origin, reciprocal, backward = slab_terms(near, longest / direction, size)
    store(ray.box_ray.near_origin, 0, near_origin)
    store(ray.box_ray.far_origin, 0, far_origin)
    store(ray.box_ray.reciprocal, 0, reciprocal)
    low_planes = make_vector((np.int32(0), 8, 16, 0))
    store(ray.box_ray.near_planes, 0, where(backward, low_planes + HIGH_PLANES, low_planes))
    ray.box_ray.start, ray.box_ray.rate = start, longest / ray.length * RELATIVE_PADDING
    update_box_t_max(ray)


@inlined
def slab_terms(origin: Simd, reciprocal: Simd, size: Simd | float) -> tuple[Simd, Simd, Simd, Mask]:
    """The last three arguments of `slab`, and whether the ray runs backward along the axis.

    Two origins, one a little ahead and one a little behind, widen every box for free. `size` is that
    of the numbers which `origin` was worked out from.
    """
    backward = reciprocal < 0.0
    pad = absolute(origin) * _ORIGIN_ROUNDING + size * _FLOAT64_ROUNDING
    pad = where(backward, -pad, pad)
    return _narrowed(origin + pad), _narrowed(origin - pad), convert(reciprocal, np.float32), backward


@inlined
def _narrowed(vector: Simd) -> Simd:
    return convert(maximum(minimum(vector, _LARGEST), -_LARGEST), np.float32)


@inlined
def update_box_t_max(ray: Ray) -> None:
    """Restate the ray's t_max in the units of `intersect_boxes`."""
    ray.box_t_max = (ray.t_max - ray.box_ray.start) * ray.box_ray.rate + ABSOLUTE_PADDING
