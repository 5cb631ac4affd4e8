"""An order for scattered rays in which neighbours find the same nodes and triangles in the cache.

They are sorted by the cell in which they enter the scene's box, by a counting sort of Morton codes.
Meister et al. 2020, "On Ray Reordering Techniques for Faster GPU Ray Tracing", compare such keys. One that
also holds the direction is slower here, as a run has too few rays to fill six dimensions.
"""

import numpy as np

from viewer.kernels.bvh.boxes import no_box, read_slot
from viewer.kernels.bvh.nodes import NODE_BYTES, WIDTH
from viewer.kernels.compiling import inlined, standalone
from viewer.kernels.control_flow import no_unrolling
from viewer.kernels.memory import load, pointer, record
from viewer.kernels.morton import BITS, counting_sort, grid_scale, morton_code
from viewer.kernels.records import Address, Int
from viewer.kernels.simd.functions import absolute, convert, minimum, shuffle, where
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import vector_at
from viewer.kernels.tlas.layout import TLAS, Tlas

CELL_BITS = 12
"""A grid of 16 cells a side. A finer one gains nothing."""


@standalone
def sort_rays(
    tlas: Address,
    count: Int,
    origins: Address,
    origin_step: Int,
    origin_axis_step: Int,
    directions: Address,
    direction_step: Int,
    direction_axis_step: Int,
    rows_and_places: Address,
    room: Address,
) -> Int:
    """Write, as int64, the rows in that order and then each row's place in it.

    Returns how many rays enter another cell than the one before. `room` is an int32 for each ray and cell.
    """
    rows, places = pointer(rows_and_places, np.int64), pointer(rows_and_places + 8 * count, np.int64)
    cells, starts = pointer(room, np.int32), pointer(room + 4 * count, np.int32)
    low, high = _scene_box(record(tlas, TLAS, 0))
    scale, last_cell, jumps = grid_scale(low, high), 0, 0
    for row in range(count):
        no_unrolling()
        origin = vector_at(origins + row * origin_step, origin_axis_step)
        direction = vector_at(directions + row * direction_step, direction_axis_step)
        enter = where(direction < 0.0, origin - high, low - origin) / absolute(direction)
        point = origin + direction * max(0.0, enter[0], enter[1], enter[2])
        cell = int(morton_code(point, low, scale)) >> 3 * BITS - CELL_BITS
        places[row], cells[row], last_cell, jumps = row, cell, cell, jumps + (cell != last_cell)
    counting_sort(places, cells, count, 0, CELL_BITS, starts, rows)
    for place in range(count):
        no_unrolling()
        places[rows[place]] = place
    return jumps


@inlined
def _scene_box(tlas: Tlas) -> tuple[Vec3, Vec3]:
    whole, centre = no_box(), load(tlas.bvh_centre, 0, 4)
    for slot in range(WIDTH):
        no_unrolling()
        whole = minimum(whole, read_slot(tlas.nodes + tlas.root * NODE_BYTES, slot)[0])
    box = convert(whole, np.float64)
    return centre + shuffle(box, box, "0123"), centre - shuffle(box, box, "4567")
