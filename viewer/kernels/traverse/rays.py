"""Rays, their hits and their batches, as the kernels hold them."""

from typing import Annotated

import numpy as np

from viewer.kernels.records import Address, Float32, Int, Int32, Numbers, dtype_of

NEAREST, ANY, ALL, DRAWN = range(4)
"""What a batch looks for. ALL takes one ray, and lists up to `capacity` of its hits.

DRAWN is NEAREST for a pixel's ray: it passes the backs of single-sided faces, and orders coplanar ones.
"""
NO_SURFACE, FROM_SURFACE, BETWEEN_SURFACES = range(3)
"""Which ends of a ray lie on a surface. The far end is at origin + direction."""


class RayBatch:
    goal: Int
    ends: Int
    pixel_width: float  # for DRAWN: at a distance, it is pixel_width + pixel_growth * distance
    pixel_growth: float
    tlas: Address
    count: Int
    # The rays, as float64 arrays with their strides in bytes.
    origins: Address
    origin_step: Int
    origin_axis_step: Int
    directions: Address
    direction_step: Int
    direction_axis_step: Int
    min_distances: Address
    min_step: Int
    max_distances: Address
    max_step: Int
    distances: Address  # float64
    crossings: Address  # HitRecord
    listed: Address  # ListedHit
    capacity: Int
    wavefront: Address
    found: Int
    bad_rays: Int
    boxes_tested: Int
    spheres_tested: Int
    triangles_tested: Int


class HitRecord:
    object_id: Int32
    triangle: Int32  # -1 on a sphere
    weights: Annotated[Numbers, np.float64, 3]  # on a sphere, the point in its own coordinates
    front: Int32
    error_bound: Float32  # how far rounding may have moved its distance; only for ALL


class ListedHit:
    distance: float
    crossing: HitRecord


RAY_BATCH, HIT_RECORD, LISTED_HIT = map(dtype_of, (RayBatch, HitRecord, ListedHit))
