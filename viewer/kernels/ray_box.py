"""Ray against the eight boxes of a node: the slab test, in float32.

It may let a ray into a box that it narrowly misses, and never the reverse, so it has no say in a result.
"""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import absolute, convert, lanes, where
from viewer.kernels.lanes import maximum, minimum
from viewer.kernels.memory import load, pointer, store
from viewer.kernels.vectors import magnitude

_ORIGIN_ROUNDING = 2.0**-23
_FLOAT64_ROUNDING = 2.0**-48
_STRETCH = 1 + 2.0**-20
"""Covers the roundings of a subtraction, a reciprocal and a product."""
_LARGEST = 1e37


@inlined
def aim_at_boxes(ray: Any, origin: Any, direction: Any, centre: Any, start: float) -> None:
    """Prepare a ray for a tree. It begins at the distance `start`, so a far origin costs no precision."""
    sizes = absolute(direction)
    longest = max(sizes[0], sizes[1], sizes[2])
    near = (origin - centre) + direction * (start / ray.length)
    rounding = _FLOAT64_ROUNDING * (magnitude(origin) + magnitude(centre) + magnitude(near))
    reciprocal = longest / direction
    backward = reciprocal < 0.0
    # Two origins, one a little ahead and one a little behind, widen every box for free.
    pad = absolute(near) * _ORIGIN_ROUNDING + rounding
    pad = where(backward, -pad, pad)
    store(ray.near_origin, 0, _narrowed(near + pad))
    store(ray.far_origin, 0, _narrowed(near - pad))
    store(ray.reciprocal, 0, convert(reciprocal, np.float32))
    store(
        ray.near_planes, 0, where(backward, lanes((np.int32(24), 32, 40, 0)), lanes((np.int32(0), 8, 16, 0)))
    )
    ray.box_start, ray.box_rate = start, longest / ray.length * _STRETCH
    limit_boxes(ray)


@inlined
def _narrowed(vector: Any) -> Any:
    return convert(maximum(minimum(vector, _LARGEST), -_LARGEST), np.float32)


@inlined
def limit_boxes(ray: Any) -> None:
    """Restate the ray's limit in the units of `meet_boxes`."""
    ray.box_limit = (ray.limit - ray.box_start) * ray.box_rate


@inlined
def meet_boxes(ray: Any, node: int) -> tuple[Any, Any]:
    """Where the ray enters each box of the node at an address, and whether it does."""
    planes = pointer(node, np.float32)
    enter, leave = _slab(ray, planes, 0, 24)
    enter, leave = maximum(enter, 0.0), minimum(leave, ray.box_limit)
    # A ray in the very plane of a slab gets 0 * inf, and these take the second argument over a NaN.
    near, far = _slab(ray, planes, 1, 40)
    enter, leave = maximum(near, enter), minimum(far, leave)
    near, far = _slab(ray, planes, 2, 56)
    enter, leave = maximum(near, enter), minimum(far, leave)
    return enter, enter <= leave * _STRETCH


@inlined
def _slab(ray: Any, planes: Any, axis: int, both_planes: int) -> tuple[Any, Any]:
    near_plane, reciprocal = ray.near_planes[axis], ray.reciprocal[axis]
    near = (load(planes, near_plane, 8) - ray.near_origin[axis]) * reciprocal
    return near, (load(planes, both_planes - near_plane, 8) - ray.far_origin[axis]) * reciprocal
