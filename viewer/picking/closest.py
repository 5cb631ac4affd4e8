"""The point of a scene that is closest to a given one."""

import numpy as np

from viewer.geometry.arrays import Triple
from viewer.kernels.bvh.traversal import STACK_ENTRY
from viewer.kernels.memory import address_of
from viewer.kernels.proximity.closest_point import CLOSEST_QUERY, find_closest
from viewer.kernels.records import one_record
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.picking.hits.hit import Hit, hit_from
from viewer.picking.hits.surface_points import HitKind, OnePoint

_KINDS: tuple[HitKind, ...] = ("sphere", "point", "line", "triangle")
"""By the number of corners."""


def closest_hit(accelerator: Accelerator, point: Triple, max_distance: float) -> Hit | None:
    mirror, lines, points = (
        accelerator.mirror,
        accelerator.shapes.elements("line"),
        accelerator.shapes.elements("point"),
    )
    stacks = np.empty((2, max(accelerator.stack_size, lines.stack_size, points.stack_size)), STACK_ENTRY)
    arrays = {
        "line_blases": lines.blases,
        "point_blases": points.blases,
        "matrices": mirror.world_from_object,
        "shape_ids": mirror.shape_ids,
        "hittable": mirror.hittable,
        "stack": stacks[0],
        "blas_stack": stacks[1],
    }
    addresses = {name: address_of(array) for name, array in arrays.items()}
    query = one_record(
        CLOSEST_QUERY,
        point=(*point, 0),
        limit=max_distance * max_distance,
        tlas=accelerator.address,
        **addresses,
    )
    find_closest(address_of(query))
    number, corners, element, weights = query[["best_object", "best_corners", "best_element", "weights"]][
        0
    ].item()
    if number < 0:
        return None
    weights = tuple((weights[: corners or 3] + 0.0).tolist())
    return hit_from(
        OnePoint(mirror[number], number, _KINDS[corners], element if corners else None, weights, None), point
    )
