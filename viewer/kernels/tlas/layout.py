"""A scene as the kernels read it: shapes, their instances, and the top-level BVH (TLAS) over those."""

from typing import Annotated

import numpy as np

from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of


class ShapeRecord:
    middle: StoredVec3  # of its box, and the centre of its bounding sphere
    half_size: StoredVec3
    radius: float
    is_sphere: Int
    blas: Address
    vertex_count: Int
    cutouts: Address  # or 0
    material_of: Address  # int32 for each triangle, or 0 if all have the first material
    single_sided: Address  # a bool for no material, then for each material; or 0 if none is
    translucent: Address  # likewise


class Instance:
    """One object."""

    centre: StoredVec3  # of its bounding sphere in the world
    radius: float
    is_hittable: Int
    slot: Int  # WIDTH * node + slot in the TLAS, or -1
    shape: Address
    position: StoredVec3
    object_from_world: Annotated[Numbers, np.float64, (3, 4)]  # the linear part, column by column


class Tlas:
    centre: StoredVec3  # of the sphere around everything
    bvh_centre: StoredVec3
    radius: float
    area: float  # of all its nodes' boxes: its cost by the surface area heuristic
    instances: Address
    shapes: Address
    nodes: Address
    order: Address
    parent_slots: Address  # for each node, WIDTH * node + slot of the slot that holds it
    root: Int
    first_child: Int  # the root, or with fewer than two objects their leaf
    stack_size: Int
    cull_backfaces: Int
    has_cutouts: Int
    section_count: Int
    hidden: Address  # of each object's masks of points, lines and triangles; any may be 0
    see_through: Address  # a bool for each object
    coplanar_gap: float
    leaves: Address  # in a single-level BVH, a Leaf for each that it names; else 0
    oriented_boxes: Address  # one around each of them, from `centre`; or 0
    has_frames: Int  # whether any of them is in an object that has a transform
    avoidable_time: Int  # about the nanoseconds that a single-level BVH would have saved so far
    rays_traced: Int
    sections: Annotated[Numbers, np.float64, (8, 2, 4)]  # a point and a unit normal
    node_count: Int
    order_count: Int
    max_depth: Int  # that `stack_size` allows for


SHAPE, INSTANCE, TLAS = map(dtype_of, (ShapeRecord, Instance, Tlas))
