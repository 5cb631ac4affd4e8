"""Winding numbers of points about closed triangles."""

from collections.abc import Iterator

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.kernels.bvh.build import BlasSet
from viewer.kernels.memory import address_of
from viewer.kernels.proximity.ordering import share_neighbours
from viewer.kernels.solids.winding import winding_numbers, winding_query


def windings_about(
    bvh: BlasSet,
    points: Floats,
    factors: Ints | None = None,
    ranks: tuple[Ints, Ints] | None = None,
) -> Ints:
    """For points (n, 3), on all cores. Each triangle counts by its factor.

    `ranks` has one for each triangle and one for each point. Only triangles below a point's rank count.
    """
    points, found = np.require(points, np.float64, ["C", "W"]), np.empty(len(points), np.int32)
    tables = {} if factors is None else {"factors": np.ascontiguousarray(factors, np.int8)}
    point_ranks = np.array(() if ranks is None else ranks[1], np.int32)
    if ranks is not None:
        tables["ranks"] = np.ascontiguousarray(ranks[0], np.int32)

    def work(jobs: Iterator[Ints]) -> None:
        query, _stack = winding_query(bvh, **{name: address_of(each) for name, each in tables.items()})
        for rows in jobs:
            winding_numbers(address_of(query), points, rows, point_ranks, found)

    share_neighbours(points, work)
    return found
