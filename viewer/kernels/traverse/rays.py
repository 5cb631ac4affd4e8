"""Rays, their hits and their batches, as the kernels hold them."""

from typing import Annotated, TypeAlias

import numpy as np

from viewer.kernels.bvh.nodes import LEAF_SIZE, WIDTH
from viewer.kernels.records import Address, Float32, Int, Int32, Numbers, StoredVec3, dtype_of

NEAREST, ANY, ALL, DRAWN = range(4)
"""What a batch looks for. ALL takes one ray, and lists up to `capacity` of its hits.

DRAWN is NEAREST for a pixel's ray: it passes the backs of single-sided faces, and orders coplanar ones.
"""
NO_HIT = 2**63 - 1
"""`Ray.best` before the first hit."""
NO_SURFACE, FROM_SURFACE, BETWEEN_SURFACES = range(3)
"""Which ends of a ray lie on a surface. The far end is at origin + direction."""
PACKET_SIZE = 8


class RayBatch:
    goal: Int
    ends: Int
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
    pixel_width: float  # for DRAWN: at a distance, it is pixel_width + pixel_growth * distance
    pixel_growth: float
    in_flight: Int  # how many rays at a time; the next three are room for them
    rays: Address
    stacks: Address
    queues: Address
    rows: Address  # int64: which rays to trace, or 0 for the first `count`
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


class BoxRay:
    """A ray as the slab test takes it, precomputed for one BVH."""

    near_origin: Annotated[Numbers, np.float32, 4]
    far_origin: Annotated[Numbers, np.float32, 4]
    reciprocal: Annotated[Numbers, np.float32, 4]
    near_planes: Annotated[Numbers, np.int32, 4]
    start: float  # A distance t in the world is (t - start) * rate in the slab test.
    rate: float


class Ray:
    """A ray in flight, with the state of its traversal."""

    keys: Annotated[Numbers, np.int32, WIDTH]  # of the node's slots: where the ray enters each, or -1
    box_ray: BoxRay
    box_t_max: Float32
    in_blas: Int32
    child: Int
    node: Address
    nodes: Address
    stack: Address
    top: Int
    floor: Int  # where the stack of the present BVH starts
    order: Address
    blas: Address
    crossed: Int  # a bit for each triangle of the leaf
    axes: Annotated[Numbers, np.int32, 4]
    # A leaf's triangles, with one in each lane.
    triangles: Annotated[Numbers, np.int32, LEAF_SIZE]
    corners: Annotated[Numbers, np.int64, (3, LEAF_SIZE)]  # the addresses of their vertices
    barycentrics: Annotated[Numbers, np.float64, (3, LEAF_SIZE)]
    depths: Annotated[Numbers, np.float64, (3, LEAF_SIZE)]
    origin: StoredVec3
    direction: StoredVec3
    local_origin: StoredVec3
    local_direction: StoredVec3
    shear_x: float
    shear_y: float
    distance_per_z: float
    length: float  # of the direction
    t_min: float
    t_max: float  # falls to the nearest hit so far, or for DRAWN to just behind it
    best: Int  # that hit's object and triangle, as one number that orders ties
    object_id: Int
    row: Int
    tlas_box_ray: BoxRay
    spare: Int  # keeps each ray's vectors aligned


_PerRay: TypeAlias = Annotated[Numbers, np.float64, PACKET_SIZE]
_Vec3PerRay: TypeAlias = Annotated[Numbers, np.float64, (3, PACKET_SIZE)]


class PacketTraversal:
    """As in Ray and BoxRay, with a ray in each lane."""

    near_origin: Annotated[Numbers, np.float32, (3, PACKET_SIZE)]
    far_origin: Annotated[Numbers, np.float32, (3, PACKET_SIZE)]
    reciprocal: Annotated[Numbers, np.float32, (3, PACKET_SIZE)]
    box_t_max: Annotated[Numbers, np.float32, PACKET_SIZE]
    box_start: _PerRay
    box_rate: _PerRay
    near_planes: Annotated[Numbers, np.int64, 3]
    nodes: Address
    stack: Address
    top: Int
    visits: Int
    active: Int  # the active rays in each node visited, summed


class Packet:
    in_tlas: PacketTraversal
    in_blas: PacketTraversal
    origin: _Vec3PerRay
    direction: _Vec3PerRay
    local_origin: _Vec3PerRay
    local_direction: _Vec3PerRay
    length: _PerRay
    t_min: _PerRay
    t_max: _PerRay
    shear_x: _PerRay
    shear_y: _PerRay
    distance_per_z: _PerRay
    best: Annotated[Numbers, np.int64, PACKET_SIZE]
    entries: Annotated[Numbers, np.int32, (WIDTH, PACKET_SIZE)]
    ray: Ray  # takes one lane's part while a hit is filtered
    row: Int
    instances_entered: Int


RAY_BATCH, HIT_RECORD, LISTED_HIT, RAY, PACKET = map(dtype_of, (RayBatch, HitRecord, ListedHit, Ray, Packet))
