"""The points of a scene that are closest to given ones."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer import progress
from viewer.geometry.arrays import Floats, Ints, Triple, as_vectors
from viewer.kernels.memory import address_of, aligned
from viewer.kernels.proximity.closest_point import find_closest
from viewer.kernels.proximity.closest_records import CLOSEST_QUERY, SEARCH, SEARCHES
from viewer.kernels.proximity.ordering import share_neighbours
from viewer.kernels.proximity.search_stack import SPARE_ENTRIES
from viewer.kernels.traverse.rays import HIT_RECORD
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.picking.hits.batch import CLOUD_POINT, LINE, SURFACE, Hits, RawHits
from viewer.picking.hits.hit import Hit, hit_from
from viewer.picking.hits.surface_points import HitKind, OnePoint

_KINDS: tuple[HitKind, ...] = ("sphere", "point", "line", "triangle")
_SOURCES = np.array([SURFACE, CLOUD_POINT, LINE, SURFACE], np.uint8)
"""Both by the number of corners."""


def query_points(points: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
    """A caller's points (..., 3) as float64 rows in C order, and the shape of the answers."""
    given = as_vectors(points, "points", finite=True)
    return np.require(given.reshape(-1, 3), np.float64, ["C", "W"]), given.shape[:-1] or (1,)


def closest_hit(accelerator: Accelerator, point: Triple, max_distance: float) -> Hit | None:
    found = _search(accelerator, np.array([point]), max_distance, signed=False)
    number, element, weights = found["records"][["object_id", "triangle", "weights"]][0].item()
    if number < 0:
        return None
    corners = found["corners"][0]
    surface_point = _KINDS[corners], element if corners else None, tuple(weights[: corners or 3].tolist())
    return hit_from(OnePoint(accelerator.mirror[number], number, *surface_point, None), point)


def closest_hits(accelerator: Accelerator, points: ArrayLike, max_distance: float, signed: bool) -> Hits:
    """If `signed`, they also have `signed_distance`."""
    rows, shape = query_points(points)
    found = _search(accelerator, rows, max_distance, signed)
    more = {"point": found["closest"].reshape(*shape, 3)}
    raw = RawHits(found["distances"], found["records"], _SOURCES[found["corners"]])
    if signed:
        from viewer.picking.solids.containing import behind_surfaces

        is_on_triangle = (found["corners"] == 3) & (raw.distances < math.inf)
        is_behind = behind_surfaces(accelerator, rows, raw.records, is_on_triangle & (found["sides"] < 0))
        more["signed_distance"] = (np.where(is_behind, -raw.distances, raw.distances) + 0.0).reshape(shape)
    return Hits(accelerator.mirror, shape, raw, **more)


def _search(
    accelerator: Accelerator, points: Floats, max_distance: float, signed: bool
) -> dict[str, NDArray[Any]]:
    """The arrays that a ClosestQuery fills, by its names for them."""
    if not max_distance >= 0:
        raise ValueError(f"max_distance must be 0 or more, not {max_distance!r}")
    count, mirror = len(points), accelerator.mirror
    lines, clouds = accelerator.shapes.elements("line"), accelerator.shapes.elements("point")
    arrays = {
        "points": points,
        "distances": np.empty(count),
        "records": np.empty(count, HIT_RECORD),
        "corners": np.empty(count, np.uint8),
        "closest": np.empty((count, 3)),
        "line_blases": lines.blases,
        "point_blases": clouds.blases,
        "matrices": mirror.world_from_object,
        "shape_ids": mirror.shape_ids,
        "hittable": mirror.hittable,
    }
    if signed:
        arrays["sides"] = np.empty(count)
    stack_size = accelerator.stack_size + max(accelerator.stack_size, lines.stack_size, clouds.stack_size)
    stack_size += SPARE_ENTRIES

    def work(jobs: Iterator[Ints]) -> None:
        query = aligned(1, CLOSEST_QUERY)
        own = {"searches": aligned(SEARCHES, SEARCH), "stacks": np.empty((SEARCHES, 2, stack_size), np.int32)}
        fields = {name: address_of(array) for name, array in (arrays | own).items()}
        fields = {"sides": 0, "tlas": accelerator.address, "stack_size": stack_size, **fields}
        query[[*fields, "max_distance"]] = (*fields.values(), max_distance)
        for rows in jobs:
            find_closest(address_of(query), address_of(rows), len(rows))

    share_neighbours(points, work, _report)
    return arrays


def _report(done: float) -> None:
    if done:
        progress.report("Finding closest points", done)
