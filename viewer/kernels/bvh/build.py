"""Building BVHs: many small ones in one call, and a large one as clusters under a top BVH."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.nodes import EMPTY, LEAF_SIZE, NODE, Bvh
from viewer.kernels.bvh.subtrees import BUILD_SCRATCH, JOB, NODE_BLOCK, build_subtrees, scratch_sizes
from viewer.kernels.memory import address_of, aligned
from viewer.kernels.records import one_record
from viewer.kernels.workers import core_count, share

MAX_ELEMENTS = 2**28 - 1
_LARGEST_JOB = 1 << 15
"""A larger mesh is partitioned first, which costs a pass and wins the cache and the other cores."""
_ELEMENTS_BETWEEN_REPORTS = 1 << 14

Elements: TypeAlias = tuple[NDArray[Any], NDArray[Any]]
"""Vertices (n, 3) of float32 or float64, and rows of them (m, 1, 2 or 3) of int32, both in C order."""
Report: TypeAlias = Callable[[float], object]


class BlasSet(NamedTuple):
    """BVHs that were built together, with a BLAS record for each."""

    nodes: NDArray[Any]
    order: NDArray[np.int32]
    blases: NDArray[Any]

    def bvh(self, number: int) -> Bvh:
        root, (x, y, z, _), stack_size = self.blases[["root", "centre", "stack_size"]][number].item()
        return Bvh(self.nodes, self.order, root, (x, y, z), stack_size)


def build_box_bvh(corners: NDArray[Any]) -> Bvh:
    """One box to a leaf. `corners` (2n, 3), in C order, are each box's low corner and then its high one."""
    diagonals = np.arange(len(corners), dtype=np.int32).reshape(-1, 2)
    return build_blases([(corners, diagonals)], leaf_size=1).bvh(0)


def build_blases(
    sets: Sequence[Elements], leaf_size: int = LEAF_SIZE, report: Report = lambda _: None
) -> BlasSet:
    """`leaf_size` is at most LEAF_SIZE."""
    blases = _describe(sets)
    total = int(blases["count"].sum())
    if total > MAX_ELEMENTS:
        raise ValueError(f"at most {MAX_ELEMENTS:,} triangles can be picked, and there are {total:,}")
    order = np.empty(total, np.int32)
    jobs, clusters = _plan_jobs(blases, order, lambda done: report(0.25 * done))
    # Room for an ordinary mesh. Pages that stay unused cost no memory.
    capacity = total // (2 * leaf_size) + 16 * len(jobs)
    while True:
        arena = _NodeArena(capacity, order, leaf_size)
        arena.build(jobs, lambda done: report(0.25 + 0.75 * done))
        for number, rows in clusters.items():
            if not arena.overflowed:
                jobs[number] = arena.join(jobs[rows])
        if not arena.overflowed:
            break
        capacity = 2 * int(arena.taken[0])
        jobs, clusters = _plan_jobs(blases, order, lambda _: report(0.25))
    blases[["root", "stack_size"]] = jobs[["root", "stack_size"]][: len(sets)]
    blases[["nodes", "order"]] = address_of(arena.nodes), address_of(order)
    return BlasSet(arena.nodes[: arena.taken[0]], order, blases)


def _describe(sets: Sequence[Elements]) -> NDArray[Any]:
    """BLAS records with no BVHs yet."""
    blases = np.zeros(len(sets), BLAS)
    blases["vertices"] = [address_of(vertices) for vertices, _ in sets]
    blases["vertex_bytes"] = [3 * vertices.itemsize for vertices, _ in sets]
    blases["elements"] = [address_of(rows) for _, rows in sets]
    blases["count"] = [len(rows) for _, rows in sets]
    blases["corners"] = [rows.shape[1] for _, rows in sets]
    return blases


def _plan_jobs(
    blases: NDArray[Any], order: NDArray[np.int32], report: Report
) -> tuple[NDArray[Any], dict[int, slice]]:
    """One job for each BLAS, then the clusters; and for each that was partitioned, its clusters' rows."""
    whole = np.zeros(len(blases), JOB)
    whole["blas"] = address_of(blases) + BLAS.itemsize * np.arange(len(blases))
    whole["count"] = blases["count"]
    whole["start"] = np.cumsum(whole["count"]) - whole["count"]
    jobs, clusters, planned = [whole], {}, len(whole)

    def report_part(start: int, count: int, done: float) -> None:
        report((start + count * done) / len(order))

    for number in np.flatnonzero(whole["count"] > _LARGEST_JOB).tolist():
        from viewer.kernels.bvh.partition import partition

        blas, start, count = whole[["blas", "start", "count"]][number].item()
        sizes = partition(blas, order[start : start + count], partial(report_part, start, count))
        # No split parts a heap of equal boxes, so those clusters are simply chopped.
        ends = np.cumsum(sizes).tolist()
        starts = [at for a, b in zip([0, *ends], ends, strict=False) for at in range(a, b, _LARGEST_JOB)]
        partitioned = np.zeros(len(starts), JOB)
        partitioned["blas"], partitioned["partitioned"] = blas, True
        partitioned["start"], partitioned["count"] = np.add(starts, start), np.diff([*starts, count])
        jobs.append(partitioned)
        clusters[number], planned = slice(planned, planned + len(partitioned)), planned + len(partitioned)
        whole["count"][number], whole["partitioned"][number] = 0, True
    return np.concatenate(jobs), clusters


class _NodeArena:
    """The arrays that BVHs are built into."""

    def __init__(self, capacity: int, order: NDArray[np.int32], leaf_size: int) -> None:
        self.nodes = aligned((capacity // NODE_BLOCK + 2 + core_count()) * NODE_BLOCK, NODE)
        self.taken = np.zeros(1, np.int64)
        self._shared = {
            "nodes": address_of(self.nodes),
            "capacity": len(self.nodes),
            "taken": address_of(self.taken),
            "order": address_of(order),
            "leaf_size": leaf_size,
        }

    @property
    def overflowed(self) -> bool:
        return bool(self.taken[0] > len(self.nodes))

    def build(self, jobs: NDArray[Any], report: Report = lambda _: None) -> None:
        batches = np.cumsum(jobs["count"]) // _ELEMENTS_BETWEEN_REPORTS
        bounds = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(jobs)]
        sizes = scratch_sizes(int(jobs["count"].max(initial=0)))

        def work(numbers: Iterator[int]) -> None:
            arrays = {name: aligned(size, np.uint8) for name, size in sizes.items()}
            scratch = one_record(
                BUILD_SCRATCH, **self._shared, **{name: address_of(each) for name, each in arrays.items()}
            )
            for batch in numbers:
                build_subtrees(address_of(scratch), address_of(jobs), bounds[batch], bounds[batch + 1])

        share(len(bounds) - 1, work, report)

    def join(self, clusters: NDArray[Any]) -> Any:
        """Build the top BVH, and return its job.

        Its elements are the slots of the clusters' roots, so that a stray or outsize triangle in a
        cluster swells no box but its own.
        """
        roots = self.nodes[clusters["root"]]
        used = roots["children"] != EMPTY
        corners = np.ascontiguousarray(roots["planes"].transpose(0, 2, 1)[used]).reshape(-1, 3)
        children, pairs = roots["children"][used], np.arange(len(corners), dtype=np.int32).reshape(-1, 2)
        blas, top = _describe([(corners, pairs)]), np.zeros(1, JOB)
        top["blas"], top["count"], top["subtrees"] = address_of(blas), len(pairs), address_of(children)
        self.build(top)
        top["stack_size"] += clusters["stack_size"].max()
        return top[0]
