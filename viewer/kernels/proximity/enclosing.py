"""The objects whose boxes hold a point."""

import numpy as np

from viewer.kernels.bvh.nodes import Node
from viewer.kernels.bvh.traversal import traversal_with
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.proximity.boxes import squared_gaps_to_point
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of
from viewer.kernels.simd.functions import make_vector
from viewer.kernels.simd.types import Float64x8
from viewer.kernels.tlas.layout import TLAS


class EnclosingQuery:
    point: StoredVec3  # from the TLAS's centre
    limit: float  # always 0
    tlas: Address
    stack: Address
    pairs: Address  # int32 (capacity, 2): a point's row and an object
    capacity: Int
    count: Int  # may pass the capacity
    row: Int


ENCLOSING_QUERY = dtype_of(EnclosingQuery)


@compiled
def find_enclosing(address: Address, points: Numbers) -> None:
    query = record(address, ENCLOSING_QUERY, 0)
    tlas, query.count = record(query.tlas, TLAS, 0), 0
    for row in range(len(points)):
        point = make_vector((points[row, 0], points[row, 1], points[row, 2], 0.0))
        store(query.point, 0, point - load(tlas.bvh_centre, 0, 4))
        query.row = row
        _traverse(query, tlas.nodes, tlas.order, tlas.root, query.stack)


@inlined
def _bound_boxes(query: EnclosingQuery, node: Node) -> Float64x8:
    return squared_gaps_to_point(node, load(query.point, 0, 4), 0.0)


@inlined
def _visit_object(query: EnclosingQuery, number: Int) -> None:
    if query.count < query.capacity:
        pair = pointer(query.pairs + 8 * query.count, np.int32)
        pair[0], pair[1] = query.row, number
    query.count += 1


_traverse = traversal_with(_bound_boxes, _visit_object)
