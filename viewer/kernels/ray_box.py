"""Ray against the eight boxes of a node: the slab test, in float32.

It may let a ray into a box that it narrowly misses, and never the reverse, so it has no say in a result.
"""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import absolute, convert, lanes, reinterpret, repeated, where
from viewer.kernels.lanes import maximum, minimum
from viewer.kernels.memory import load, pointer, store
from viewer.kernels.vectors import magnitude

_ORIGIN_ROUNDING = 2.0**-21
"""Of a coordinate: covers its rounding to float32, and its share of the test's own rounding."""
_FLOAT64_ROUNDING = 2.0**-45
"""Also covers carrying the ray into an object, as a flat world does after the boxes are tested."""
_LARGEST = 1e37
STRETCH = 1 + 2.0**-20
"""Covers the rounding of a limit, and of the distances that it is compared with."""
HAIR = 2.0**-120
"""Covers what a stretch cannot: underflow, a limit of -0.0, and the slot in the low bits of an entry of 0."""


@inlined
def slab(near: Any, far: Any, near_origin: Any, far_origin: Any, reciprocal: Any) -> tuple[Any, Any]:
    """Where a ray enters and leaves the space between two planes.

    The results are the floats' bits, which order alike from zero up and are quicker to compare. A
    NaN comes only from a ray that runs along a box's padding, which may as well hit as miss.
    """
    enter, leave = (near - near_origin) * reciprocal, (far - far_origin) * reciprocal
    return reinterpret(enter, np.int32), reinterpret(leave, np.int32)


@inlined
def overlap(x: Any, y: Any, z: Any, limit: Any) -> tuple[Any, Any]:
    """A ray is in a box while it is in all three slabs. Returns where it enters, and whether it does."""
    enter = maximum(maximum(x[0], y[0]), maximum(z[0], 0))
    leave = minimum(minimum(x[1], y[1]), minimum(z[1], reinterpret(limit, np.int32)))
    return enter, enter <= leave


@inlined
def meet_boxes(ray: Any, node: int) -> tuple[Any, Any]:
    """`overlap` for each box of the node at an address."""
    planes, limit = pointer(node, np.float32), repeated(ray.box_limit, 8)
    return overlap(_slab(ray, planes, 0, 24), _slab(ray, planes, 1, 40), _slab(ray, planes, 2, 56), limit)


@inlined
def _slab(ray: Any, planes: Any, axis: int, both_planes: int) -> tuple[Any, Any]:
    near_plane = ray.aim.near_planes[axis]
    near, far = load(planes, near_plane, 8), load(planes, both_planes - near_plane, 8)
    return slab(near, far, ray.aim.near_origin[axis], ray.aim.far_origin[axis], ray.aim.reciprocal[axis])


@inlined
def aim_at_boxes(ray: Any, origin: Any, direction: Any, centre: Any, start: float) -> None:
    """Prepare a ray for a tree. It begins at the distance `start`, so a far origin costs no precision."""
    sizes = absolute(direction)
    longest = max(sizes[0], sizes[1], sizes[2])
    near = (origin - centre) + direction * (start / ray.length)
    size = magnitude(absolute(origin) + absolute(centre) + absolute(near))
    near_origin, far_origin, reciprocal, backward = slab_terms(near, longest / direction, size)
    store(ray.aim.near_origin, 0, near_origin)
    store(ray.aim.far_origin, 0, far_origin)
    store(ray.aim.reciprocal, 0, reciprocal)
    low_planes = lanes((np.int32(0), 8, 16, 0))
    store(ray.aim.near_planes, 0, where(backward, low_planes + 24, low_planes))
    ray.aim.start, ray.aim.rate = start, longest / ray.length * STRETCH
    limit_boxes(ray)


@inlined
def slab_terms(origin: Any, reciprocal: Any, size: Any) -> tuple[Any, Any, Any, Any]:
    """The last three arguments of `slab`, and whether the ray runs backward along the axis.

    Two origins, one a little ahead and one a little behind, widen every box for free. `size` is that
    of the numbers which `origin` was worked out from.
    """
    backward = reciprocal < 0.0
    pad = absolute(origin) * _ORIGIN_ROUNDING + size * _FLOAT64_ROUNDING
    pad = where(backward, -pad, pad)
    return _narrowed(origin + pad), _narrowed(origin - pad), convert(reciprocal, np.float32), backward


@inlined
def _narrowed(vector: Any) -> Any:
    return convert(maximum(minimum(vector, _LARGEST), -_LARGEST), np.float32)


@inlined
def limit_boxes(ray: Any) -> None:
    """Restate the ray's limit in the units of `meet_boxes`."""
    ray.box_limit = (ray.limit - ray.aim.start) * ray.aim.rate + HAIR
