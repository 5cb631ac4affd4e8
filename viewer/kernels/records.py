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
        *_whole("shape", "slot"),  # SHAPE, or 0 if it cannot be hit; 8 * node + slot in the tree, or -1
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
        *_whole("stack_size", "cull_backfaces", "section_count"),
        ("sections", np.float64, (8, 2, 4)),  # a point and a unit normal
    ]
)

NEAREST, ANY, ALL = range(3)
"""What a batch looks for. ALL takes one ray, and fills `capacity` rows with its crossings."""
NO_SURFACE, FROM_SURFACE, BETWEEN_SURFACES = range(3)
"""Which ends of a ray lie on a surface. The far end is at origin + direction."""

BATCH = np.dtype(
    [
        *_whole("goal", "ends", "world", "count"),
        # float64 arrays, each as its address and its strides.
        *_whole("origins", "origin_step", "origin_axis_step", "directions", "direction_step"),
        *_whole("direction_axis_step", "min_distances", "min_step", "max_distances", "max_step"),
        *_whole("distances", "crossings", "capacity"),  # float64, CROSSING
        *_whole("in_flight", "rays", "stacks", "queues"),  # how many rays at a time, and room for them
        *_whole("found", "bad_rays", "boxes_tested", "spheres_tested", "triangles_tested"),
    ]
)

CROSSING = np.dtype(
    [
        ("weights", np.float64, 3),  # on a sphere, the point in its own coordinates
        ("object_id", np.int32),
        ("triangle", np.int32),  # -1 on a sphere
        ("slack", np.float32),  # how far rounding may have moved its distance; only for ALL
        ("front", np.int32),
    ]
)

RAY = np.dtype(
    [
        # For the box test: see ray_box.
        ("near_origin", np.float32, 4),
        ("far_origin", np.float32, 4),
        ("reciprocal", np.float32, 4),
        ("near_planes", np.int32, 4),
        ("box_limit", np.float32),
        ("leaf_stage", np.int32),
        *_real("box_start", "box_rate"),
        # The walk.
        *_whole("child", "nodes", "order", "stack", "top", "floor", "source", "object_id", "row"),
        # For the triangle test: see ray_triangle.
        ("axes", np.int32, 4),
        *_real("shear_x", "shear_y", "distance_per_z"),
        ("corners", np.int64, (3, 4)),  # the addresses of a leaf's vertices
        ("triangles", np.int32, 4),
        ("origin", np.float64, 4),
        ("direction", np.float64, 4),
        ("local_origin", np.float64, 4),
        ("local_direction", np.float64, 4),
        *_real("length", "min_distance", "limit", "world_start"),  # limit falls to the nearest hit so far
        *_whole("best"),  # that hit's object and triangle, as one number that orders ties
    ]
)
