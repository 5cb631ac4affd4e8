"""The k nearest neighbours among some points, by branch and bound on their BVH (Friedman et al. 1977)."""

from collections.abc import Iterator

import numpy as np

from viewer.kernels.bvh.build import build_blases
from viewer.kernels.bvh.nodes import WIDTH, Node
from viewer.kernels.bvh.traversal import STACK_ENTRY, traversal_with
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import address_of, load, pointer, record, store
from viewer.kernels.proximity.boxes import squared_gaps_to_point
from viewer.kernels.proximity.ordering import share_neighbours
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of, one_record
from viewer.kernels.simd.functions import make_vector
from viewer.kernels.simd.types import Float64x8


class _Query:
    place: StoredVec3
    centre: StoredVec3  # of the BVH
    limit: float  # the last of `squares`
    nodes: Address
    order: Address
    root: Int
    stack: Address
    points: Address
    count: Int
    squares: Address  # of the distances to the nearest so far, in order
    nearest: Address  # their rows, in int32


_QUERY = dtype_of(_Query)


class PointIndex:
    def __init__(self, points: Numbers) -> None:
        """`points` (n, 3) are finite float64, in C order."""
        self.points = points
        rows = np.arange(len(points), dtype=np.int32)[:, None]
        self._bvh = build_blases([(points, rows)]).bvh(0)

    def nearest(self, places: Numbers, count: int) -> Numbers:
        """For places (..., 3), the rows (..., count) of so many points, or of all. The nearest come first."""
        flat, bvh = np.array(places, np.float64, order="C", ndmin=2).reshape(-1, 3), self._bvh
        found = np.zeros((len(flat), min(count, len(self.points))), np.int32)

        def work(jobs: Iterator[Numbers]) -> None:
            squares, stack = np.empty(found.shape[1]), np.empty(bvh.stack_size + WIDTH, STACK_ENTRY)
            arrays = {"nodes": bvh.nodes, "order": bvh.order, "points": self.points}
            addresses = {name: address_of(each) for name, each in arrays.items()}
            query = one_record(
                _QUERY, centre=(*bvh.centre, 0), root=bvh.root, count=len(squares), **addresses
            )
            query[["squares", "stack"]] = address_of(squares), address_of(stack)
            for rows in jobs:
                _find_nearest(address_of(query), flat, rows, address_of(found))

        if found.size:
            share_neighbours(flat, work)
        return found.reshape(*np.shape(places)[:-1], found.shape[1])


@compiled
def _find_nearest(address: Address, places: Numbers, rows: Numbers, found: Address) -> None:
    query = record(address, _QUERY, 0)
    for row in rows:
        store(query.place, 0, make_vector((places[row, 0], places[row, 1], places[row, 2], 0.0)))
        query.nearest, query.limit = found + 4 * query.count * row, np.inf
        for rank in range(query.count):
            pointer(query.squares, np.float64)[rank] = np.inf
        _traverse(query, query.nodes, query.order, query.root, query.stack)


@inlined
def _bound_boxes(query: _Query, node: Node) -> Float64x8:
    return squared_gaps_to_point(node, load(query.place, 0, 4) - load(query.centre, 0, 4), 0.0)


@inlined
def _visit_point(query: _Query, row: Int) -> None:
    point = pointer(query.points + 24 * row, np.float64)
    x, y, z = point[0] - query.place[0], point[1] - query.place[1], point[2] - query.place[2]
    square = x * x + y * y + z * z
    if square < query.limit:
        squares, nearest = pointer(query.squares, np.float64), pointer(query.nearest, np.int32)
        rank = query.count - 1
        while rank and squares[rank - 1] > square:
            squares[rank], nearest[rank] = squares[rank - 1], nearest[rank - 1]
            rank -= 1
        squares[rank], nearest[rank] = square, row
        query.limit = squares[query.count - 1]


_traverse = traversal_with(_bound_boxes, _visit_point)
