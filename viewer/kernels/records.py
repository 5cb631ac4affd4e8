"""The flat tables that tracing reads and writes. Points and vectors have a fourth lane, which is 0.

A field in capitals in a comment is the address of such records.
"""

import numpy as np


def _whole(*names: str) -> list[tuple[str, type]]:
    return [(name, np.int64) for name in names]


def _real(*names: str) -> list[tuple[str, type]]:
    return [(name, np.float64) for name in names]


SHAPE = np.dtype(
    [
        ("middle", np.float64, 4),  # of its box, and the centre of its bounding sphere
        ("half_size", np.float64, 4),
        *_real("radius"),
        *_whole("is_sphere", "source", "vertex_count", "cutouts"),  # SOURCE, and CUTOUTS or 0
    ]
)

OBJECT = np.dtype(
    [
        ("centre", np.float64, 4),  # of its bounding sphere in the world
        *_real("radius"),
        *_whole("is_hittable", "slot"),  # 8 * node + slot in the tree, or -1
        *_whole("shape"),  # SHAPE. Hiding leaves it, as another thread's ray may be within the object.
        ("position", np.float64, 4),
        ("object_from_world", np.float64, (3, 4)),  # the linear part, column by column
    ]
)

WORLD = np.dtype(
    [
        ("centre", np.float64, 4),  # of the sphere around everything
        ("tree_centre", np.float64, 4),
        *_real("radius", "area"),  # area is that of all the tree's boxes: a measure of its cost
        *_whole("objects", "shapes", "nodes", "order", "parent_slots", "root", "first_child"),
        *_whole("stack_size", "cull_backfaces", "section_count", "is_flat"),
        *_whole("excess"),  # steps that rays took beyond those of an easy scene
        ("sections", np.float64, (8, 2, 4)),  # a point and a unit normal
    ]
)

FLAT_LEAF = np.dtype([("triangles", np.int32, 4), ("object_id", np.int32), ("count", np.int32)])
"""In a flat world, a table of these stands in for the `order` of the one tree."""

NEAREST, ANY, ALL = range(3)
"""What a batch looks for. ALL takes one ray, and lists up to `capacity` of its crossings."""
NO_SURFACE, FROM_SURFACE, BETWEEN_SURFACES = range(3)
"""Which ends of a ray lie on a surface. The far end is at origin + direction."""

BATCH = np.dtype(
    [
        *_whole("goal", "ends", "world", "count"),
        # float64 arrays, each as its address and its strides.
        *_whole("origins", "origin_step", "origin_axis_step", "directions", "direction_step"),
        *_whole("direction_axis_step", "min_distances", "min_step", "max_distances", "max_step"),
        *_whole("distances", "crossings", "listed", "capacity"),  # float64, CROSSING, LISTED
        *_whole("in_flight", "rays", "stacks", "queues"),  # how many rays at a time, and room for them
        *_whole("rows"),  # int64: which rays to trace, or 0 for the first `count`
        *_whole("found", "bad_rays", "boxes_tested", "spheres_tested", "triangles_tested"),
    ]
)

CROSSING = np.dtype(
    [
        ("object_id", np.int32),
        ("triangle", np.int32),  # -1 on a sphere
        ("weights", np.float64, 3),  # on a sphere, the point in its own coordinates
        ("front", np.int32),
        ("slack", np.float32),  # how far rounding may have moved its distance; only for ALL
    ]
)

LISTED = np.dtype([("distance", np.float64), ("crossing", CROSSING)])

AIM = np.dtype(
    [
        ("near_origin", np.float32, 4),
        ("far_origin", np.float32, 4),
        ("reciprocal", np.float32, 4),
        ("near_planes", np.int32, 4),
        *_real("start", "rate"),  # a distance d in the world is (d - start) * rate in the box test
    ]
)
"""A ray as the box test takes it, for one tree."""

RAY = np.dtype(
    [
        ("keys", np.int32, 8),  # of the node's slots: where the ray enters each, or -1
        ("aim", AIM),
        ("box_limit", np.float32),
        ("in_mesh", np.int32),
        *_whole("child", "node", "nodes", "stack", "top", "floor", "order", "source", "crossed"),
        # A leaf's triangles, with one in each lane.
        ("axes", np.int32, 4),
        ("triangles", np.int32, 4),
        ("corners", np.int64, (3, 4)),  # the addresses of their vertices
        ("barycentrics", np.float64, (3, 4)),
        ("depths", np.float64, (3, 4)),
        *((name, np.float64, 4) for name in ("origin", "direction", "local_origin", "local_direction")),
        *_real("shear_x", "shear_y", "distance_per_z"),
        *_real("length", "min_distance", "limit"),  # limit falls to the nearest hit so far
        *_whole("best"),  # that hit's object and triangle, as one number that orders ties
        *_whole("object_id", "row"),
        ("world_aim", AIM),
        ("spare", np.int64),  # keeps each ray's vectors aligned
    ]
)

PACKET_SIZE = 8

PACKET_WALK = np.dtype(
    [
        # As in RAY, with a ray in each lane.
        ("near_origin", np.float32, (3, PACKET_SIZE)),
        ("far_origin", np.float32, (3, PACKET_SIZE)),
        ("reciprocal", np.float32, (3, PACKET_SIZE)),
        ("box_limit", np.float32, PACKET_SIZE),
        ("box_start", np.float64, PACKET_SIZE),
        ("box_rate", np.float64, PACKET_SIZE),
        ("near_planes", np.int64, 3),
        *_whole("nodes", "stack", "top", "visits", "riders"),  # riders: rays in each node visited, summed
    ]
)

PACKET = np.dtype(
    [
        ("among_objects", PACKET_WALK),
        ("among_triangles", PACKET_WALK),
        *((name, np.float64, (3, PACKET_SIZE)) for name in ("origin", "direction")),
        *((name, np.float64, (3, PACKET_SIZE)) for name in ("local_origin", "local_direction")),
        *((name, np.float64, PACKET_SIZE) for name in ("length", "min_distance", "limit")),
        *((name, np.float64, PACKET_SIZE) for name in ("shear_x", "shear_y", "distance_per_z")),
        ("best", np.int64, PACKET_SIZE),
        ("entries", np.int32, (8, PACKET_SIZE)),
        ("ray", RAY),  # takes one lane's part where a crossing is weighed
        *_whole("row"),
    ]
)
