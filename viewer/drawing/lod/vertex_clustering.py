"""LOD by vertex clustering (Rossignac and Borrel 1993), for a moving camera.

At level k, vertices within one of 2^k cells across a submesh meet at their mean, and the elements that
collapse are dropped. Points are thinned at random. A large submesh is also sorted along a Morton curve
into clusters, which are culled one by one.
"""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from viewer.drawing.batching.batches import FINEST, Batch
from viewer.drawing.batching.submeshes import Geometry, in_unit_ball
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import starts_of
from viewer.kernels.workers import share
from viewer.progress import report

_CLUSTER_ELEMENTS = 4096
"""Smaller clusters are culled more closely, and cost more to plan."""
_BLOCK_ROWS = 64 * _CLUSTER_ELEMENTS
_PLAIN_ELEMENTS = 24
"""A submesh of no more than this, such as a box or a sphere, has no levels but the dot."""
_MOST_ITEMS = 4096
"""That clusters may add to a plan. Beyond it, instances are culled whole."""
_MOST_CALLS = 4
"""Each instance of a submesh in clusters takes a draw call. A graphics card is quicker with one for all."""
_AXIS_BITS = 1 | 1 << 16 | 1 << 32
_SPREAD = np.array([int(f"{cell:b}", 8) for cell in range(32)], np.uint16)
"""Five bits, each moved to three times its place."""


def lods_of(batches: list[Batch], software: bool) -> dict[Batch, Batch]:
    """For each batch, the same with LODs."""
    made = {}
    for number, batch in enumerate(batches):
        report("Preparing to orbit", number / len(batches))
        made[batch] = _with_lods(batch, software)
    return made


def _with_lods(batch: Batch, software: bool) -> Batch:
    if np.diff(batch.starts).max() <= _PLAIN_ELEMENTS:
        return structs.replace(batch, ranges=batch.full_ranges())
    cells, clusters = _cells(batch.geometry), len(batch.geometry) // _CLUSTER_ELEMENTS
    is_few = clusters * (len(batch.objects) - 1) <= _MOST_ITEMS
    if not batch.merged and clusters >= 8 and is_few and (software or len(batch.objects) <= _MOST_CALLS):
        batch = _in_clusters(batch, cells)
    return _with_levels(batch, cells)


def _in_blocks(count: int, work: Callable[[slice], object]) -> None:
    """On all cores, as numpy lets go of the interpreter."""

    def each(numbers: Iterator[int]) -> None:
        for number in numbers:
            work(slice(number * _BLOCK_ROWS, (number + 1) * _BLOCK_ROWS))

    share(-(-count // _BLOCK_ROWS), each, lambda done: report("Preparing to orbit", done))


def _cells(geometry: Geometry) -> NDArray[np.uint16]:
    """Each vertex's cell (n, 4) at the finest level. The spare column lets a row be read as an int64."""
    cells = np.zeros((len(geometry.positions), 4), np.uint16)

    def fill(block: slice) -> None:
        positions = in_unit_ball(geometry.positions[block], geometry.frame)
        with np.errstate(invalid="ignore", over="ignore"):
            cells[block, :3] = np.fmin(np.fmax((positions + 1) * 2 ** (FINEST - 1), 0), 2**FINEST - 1)

    _in_blocks(len(cells), fill)
    return cells


def _in_clusters(batch: Batch, cells: NDArray[np.uint16]) -> Batch:
    """Sort the elements along a Morton curve, and put a sphere around each cluster of them."""
    geometry, count = batch.geometry, len(batch.geometry)
    starts = np.append(np.arange(0, count, _CLUSTER_ELEMENTS), count)
    clusters, order = np.arange(len(starts) - 1), np.argsort(_morton_codes(geometry, cells), kind="stable")
    elements, spheres = np.empty((count, geometry.corners), np.int32), np.empty((len(clusters), 4))

    def fill(block: slice) -> None:
        elements[block] = geometry.take(order[block])
        found = cells.take(elements[block].ravel(), axis=0)
        cuts = np.arange(0, len(found), _CLUSTER_ELEMENTS * geometry.corners)
        low, high = (
            np.stack([extreme.reduceat(found[:, axis], cuts) for axis in range(3)], 1) / 2 ** (FINEST - 1) - 1
            for extreme in (np.minimum, np.maximum)
        )
        high += 2.0 ** (1 - FINEST)
        own = spheres[block.start // _CLUSTER_ELEMENTS : block.stop // _CLUSTER_ELEMENTS]
        own[:, :3], own[:, 3] = (low + high) / 2, np.linalg.norm(high - low, axis=1) / 2

    _in_blocks(count, fill)
    return structs.replace(
        batch,
        geometry=structs.replace(geometry, elements=elements),
        unsorted=geometry,
        starts=starts,
        tints=batch.tints.repeat(len(clusters)),
        objects=batch.objects.repeat(len(clusters)),
        clusters=np.tile(clusters, len(batch.objects)),
        spheres=spheres,
    )


def _morton_codes(geometry: Geometry, cells: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """Of each element's first corner."""
    codes = np.empty(len(geometry), np.uint16)

    def fill(block: slice) -> None:
        leads = cells.take(geometry.rows(block.start, block.stop)[:, 0], axis=0) >> FINEST - 5
        x, y, z = (_SPREAD.take(leads[:, axis]) for axis in range(3))
        codes[block] = x | y << 1 | z << 2

    _in_blocks(len(codes), fill)
    return codes


def _with_levels(batch: Batch, cells: NDArray[np.uint16]) -> Batch:
    geometry, ranges, widths = batch.geometry, batch.full_ranges(), _widths(batch, cells)
    rows, levels, stored = np.arange(len(widths), dtype=np.int32), [], 0
    for level in range(FINEST, -1, -1):
        report("Preparing to orbit", 1 - level / FINEST)
        ranges[:, level] = ranges[:, level + 1]
        wide = widths >= 1 << FINEST - level
        rows, widths = rows[wide], widths[wide]
        counts = np.diff(np.searchsorted(rows, batch.starts.astype(np.int32)))
        # A level has to pay for its memory, and all clusters of a submesh change together or cracks open.
        allowed = ranges[:, level, 1] * np.where(ranges[:, level, 0] < 0, 0.25, 0.6)
        sizes, allowed = (counts, allowed) if batch.merged else (counts.sum(), allowed.sum())
        worth = np.broadcast_to((sizes >= 4) & (sizes <= allowed), counts.shape)
        if worth.any():
            levels.append(_coarsened(geometry, rows[worth.repeat(counts)], cells, level))
            kept = counts[worth]
            ranges[worth, level] = np.column_stack([stored + starts_of(kept), kept])
            stored += kept.sum()
    if not levels:
        return structs.replace(batch, ranges=ranges)
    positions, vertices = (np.concatenate(arrays) for arrays in zip(*levels, strict=True))
    attributes = {name: values.take(vertices, axis=0) for name, values in geometry.attributes.items()}
    coarse = Geometry(positions, None, geometry.corners, attributes, None, geometry.origins, vertices)
    return structs.replace(batch, coarse=coarse, ranges=ranges)


def _widths(batch: Batch, cells: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """An element's corners lie in different cells wherever cells are no wider than this."""
    geometry = batch.geometry
    widths = np.empty(len(geometry), np.uint16)
    sizes = np.diff(batch.starts).repeat(np.diff(batch.starts)) if batch.merged else None

    def fill(block: slice) -> None:
        if geometry.corners == 1:
            random = np.random.default_rng(block.start)
            ranks = random.random(len(widths[block]), np.float32) * (
                len(widths) if sizes is None else sizes[block]
            )
            widths[block] = 2**FINEST / np.sqrt(1 + ranks)
            return
        corners = cells.view(np.int64)[:, 0].take(geometry.rows(block.start, block.stop).T)
        apart = corners ^ np.roll(corners, 1, axis=0)
        widths[block] = (apart | apart >> 16 | apart >> 32).astype(np.uint16).min(axis=0)

    _in_blocks(len(widths), fill)
    return widths


def _coarsened(geometry: Geometry, rows: Ints, cells: NDArray[np.uint16], level: int) -> tuple[Floats, Ints]:
    """The moved corners of some elements, and the vertices whose colours and UVs they keep."""
    vertices = geometry.take(rows).ravel()
    positions = in_unit_ball(geometry.positions.take(vertices, axis=0), geometry.frame)
    if geometry.corners > 1:
        keys = cells.view(np.int64)[vertices, 0] >> FINEST - level & ((1 << level) - 1) * _AXIS_BITS
        if "object" in geometry.attributes:
            owners = np.cumsum(np.diff(geometry.attributes["object"][vertices], prepend=-1) != 0)
            keys |= owners << 32 + FINEST
        members = np.unique(keys, return_inverse=True)[1]
        sizes = np.bincount(members)
        for axis in range(3):
            positions[:, axis] = (np.bincount(members, positions[:, axis]) / sizes)[members]
    return positions, vertices
