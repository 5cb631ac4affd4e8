"""The state of a batch of closest-point searches."""

from typing import Annotated

import numpy as np

from viewer.kernels.bvh.nodes import LEAF_SIZE
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of

SEARCHES = 32
"""Under way at once. While one waits for memory, the others have work."""
MOST_CANDIDATES = SEARCHES * LEAF_SIZE


class Search:
    """For the closest point to one query point."""

    point: StoredVec3
    # The object that it is in.
    position: StoredVec3  # seen from `point`
    axes: Annotated[Numbers, np.float64, (3, 4)]
    inverse: Annotated[Numbers, np.float64, (3, 4)]  # of `axes`, row by row
    least_stretch: float  # squared; 0 where distances in its own frame would bound too loosely
    determinant: float
    object_id: Int
    blas: Address  # 0 in the TLAS
    # The BVH that it is in.
    offset: StoredVec3  # of the point from its centre; or with no `stretch`, of its centre from the point
    padding: float
    stretch: float
    nodes: Address
    order: Address
    keys: Address  # the stack: int32, which sort as the squared gaps to the children's boxes do
    children: Address
    top: Int
    child: Int  # last taken from the stack
    part: Int  # in a leaf of the TLAS: each object has three, its triangles, its lines and its points
    last_part: Int
    # The best so far.
    limit: float  # the largest squared distance that may still tie with it
    distance: float
    rank: Int  # -1 for none
    facing: float  # positive if its front faces `point`
    side: float  # the sum of those over all that tie, each weighted by its angle
    weights: Annotated[Numbers, np.float64, 3]  # on a sphere, the point in its own coordinates
    # Its run of neighbouring points, as places in the batch's rows.
    place: Int
    last_place: Int
    row: Int
    is_seeded: Int  # whether `limit` began at the distance to the answer before
    unused: Annotated[Numbers, np.int64, 2]  # fills the cache line


class Candidates:
    """The elements of the leaves that the searches have reached."""

    corners: Annotated[Numbers, np.float64, (3, MOST_CANDIDATES, 4)]  # seen from the search's point
    squares: Annotated[Numbers, np.float64, MOST_CANDIDATES]  # of the distances
    slacks: Annotated[Numbers, np.float64, MOST_CANDIDATES]  # within which another distance ties
    limits: Annotated[Numbers, np.float64, MOST_CANDIDATES]
    weights: Annotated[Numbers, np.float64, (3, MOST_CANDIDATES)]
    searches: Annotated[Numbers, np.int64, MOST_CANDIDATES]  # addresses
    elements: Annotated[Numbers, np.int64, MOST_CANDIDATES]
    nearest: Annotated[Numbers, np.int64, MOST_CANDIDATES]


class ClosestQuery:
    candidates: Candidates
    # Addresses of searches: those under way, and then by what each does next.
    running: Annotated[Numbers, np.int64, SEARCHES]
    at_nodes: Annotated[Numbers, np.int64, SEARCHES]
    at_leaves: Annotated[Numbers, np.int64, SEARCHES]
    between_bvhs: Annotated[Numbers, np.int64, SEARCHES]
    searches: Address
    stacks: Address  # int32 (SEARCHES, 2, stack_size)
    stack_size: Int
    # The batch.
    points: Address  # float64 (n, 3)
    rows: Address  # int32: those to answer
    count: Int  # of rows
    next_place: Int
    run_length: Int
    max_distance: float
    distances: Address  # float64 for each point
    records: Address  # a HitRecord for each
    corners: Address  # uint8 for each: those of its element, and 0 on a sphere
    closest: Address  # float64 (n, 3), in the world
    sides: Address  # float64 for each, or 0: positive in front of the closest point's pseudonormal
    # The scene.
    tlas: Address
    line_blases: Address  # a Blas for each shape
    point_blases: Address
    matrices: Address  # each object's world_from_object (4, 4)
    shape_ids: Address  # int32
    hittable: Address  # bool


SEARCH, CLOSEST_QUERY = dtype_of(Search), dtype_of(ClosestQuery)
