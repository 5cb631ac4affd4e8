"""Building trees: many small ones in one call, and a large one as clusters under a top tree."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.memory import address_of, aligned
from viewer.kernels.sources import SOURCE
from viewer.kernels.subtrees import BENCH, JOB, NODE_BLOCK, build_subtrees, scratch_sizes
from viewer.kernels.tree import EMPTY, LEAF_SIZE, NODE, Tree
from viewer.kernels.workers import core_count, share

MAX_ELEMENTS = 2**28 - 1
_LARGEST_JOB = 1 << 15
_ELEMENTS_BETWEEN_REPORTS = 1 << 14

Elements: TypeAlias = tuple[NDArray[Any], NDArray[Any]]
"""Vertices (n, 3) of float32 or float64, and rows of them (m, 1, 2 or 3) of int32, both in C order."""
Report: TypeAlias = Callable[[float], object]


class Forest(NamedTuple):
    """Trees that were built together, with a SOURCE record for each."""

    nodes: NDArray[Any]
    order: NDArray[np.int32]
    sources: NDArray[Any]

    def tree(self, number: int) -> Tree:
        root, (x, y, z, _), stack_size = self.sources[["root", "centre", "stack_size"]][number].item()
        return Tree(self.nodes, self.order, root, (x, y, z), stack_size)


def build_box_tree(corners: NDArray[Any]) -> Tree:
    """One box to a leaf. `corners` (2n, 3), in C order, are each box's low corner and then its high one."""
    diagonals = np.arange(len(corners), dtype=np.int32).reshape(-1, 2)
    return build_trees([(corners, diagonals)], leaf_size=1).tree(0)


def build_trees(
    sets: Sequence[Elements], leaf_size: int = LEAF_SIZE, report: Report = lambda _: None
) -> Forest:
    sources = _describe(sets)
    total = int(sources["count"].sum())
    if total > MAX_ELEMENTS:
        raise ValueError(f"at most {MAX_ELEMENTS:,} triangles can be picked, and there are {total:,}")
    order = np.empty(total, np.int32)
    jobs, clusters = _plan_jobs(sources, order, lambda done: report(0.25 * done))
    # Room for an ordinary mesh. Pages that stay unused cost no memory.
    capacity = total // (2 * leaf_size) + 16 * len(jobs)
    while True:
        site = _Site(capacity, order, leaf_size)
        site.build(jobs, lambda done: report(0.25 + 0.75 * done))
        for number, rows in clusters.items():
            if not site.overflowed:
                jobs[number] = site.join(jobs[rows])
        if not site.overflowed:
            break
        capacity = 2 * int(site.taken[0])
        jobs, clusters = _plan_jobs(sources, order, lambda _: report(0.25))
    sources[["root", "stack_size"]] = jobs[["root", "stack_size"]][: len(sets)]
    sources[["nodes", "order"]] = address_of(site.nodes), address_of(order)
    return Forest(site.nodes[: site.taken[0]], order, sources)


def _describe(sets: Sequence[Elements]) -> NDArray[Any]:
    """SOURCE records with no trees yet."""
    sources = np.zeros(len(sets), SOURCE)
    sources["vertices"] = [address_of(vertices) for vertices, _ in sets]
    sources["vertex_bytes"] = [3 * vertices.itemsize for vertices, _ in sets]
    sources["elements"] = [address_of(rows) for _, rows in sets]
    sources["count"] = [len(rows) for _, rows in sets]
    sources["corners"] = [rows.shape[1] for _, rows in sets]
    return sources


def _plan_jobs(
    sources: NDArray[Any], order: NDArray[np.int32], report: Report
) -> tuple[NDArray[Any], dict[int, slice]]:
    """One job for each source, then the clusters; and for each source that was dealt, its clusters' rows."""
    whole = np.zeros(len(sources), JOB)
    whole["source"] = address_of(sources) + SOURCE.itemsize * np.arange(len(sources))
    whole["count"] = sources["count"]
    whole["start"] = np.cumsum(whole["count"]) - whole["count"]
    jobs, clusters, planned = [whole], {}, len(whole)

    def report_part(start: int, count: int, done: float) -> None:
        report((start + count * done) / len(order))

    for number in np.flatnonzero(whole["count"] > _LARGEST_JOB).tolist():
        from viewer.kernels.dealing import deal

        source, start, count = whole[["source", "start", "count"]][number].item()
        sizes = deal(source, order[start : start + count], partial(report_part, start, count))
        # No cut parts a heap of equal boxes, so those clusters are simply chopped.
        ends = np.cumsum(sizes).tolist()
        starts = [at for a, b in zip([0, *ends], ends, strict=False) for at in range(a, b, _LARGEST_JOB)]
        dealt = np.zeros(len(starts), JOB)
        dealt["source"], dealt["dealt"] = source, True
        dealt["start"], dealt["count"] = np.add(starts, start), np.diff([*starts, count])
        jobs.append(dealt)
        clusters[number], planned = slice(planned, planned + len(dealt)), planned + len(dealt)
        whole["count"][number], whole["dealt"][number] = 0, True
    return np.concatenate(jobs), clusters


class _Site:
    """The arrays that trees are built into."""

    def __init__(self, capacity: int, order: NDArray[np.int32], leaf_size: int) -> None:
        self.nodes = aligned((capacity // NODE_BLOCK + 2 + core_count()) * NODE_BLOCK, NODE)
        self.taken = np.zeros(1, np.int64)
        self._shared = (
            address_of(self.nodes),
            len(self.nodes),
            address_of(self.taken),
            address_of(order),
            leaf_size,
        )

    @property
    def overflowed(self) -> bool:
        return bool(self.taken[0] > len(self.nodes))

    def build(self, jobs: NDArray[Any], report: Report = lambda _: None) -> None:
        batches = np.cumsum(jobs["count"]) // _ELEMENTS_BETWEEN_REPORTS
        bounds = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(jobs)]
        sizes = scratch_sizes(int(jobs["count"].max(initial=0)))

        def work(numbers: Iterator[int]) -> None:
            scratch = [aligned(size, np.uint8) for size in sizes]
            bench = np.array([(*map(address_of, scratch), *self._shared, 0)], BENCH)
            for batch in numbers:
                build_subtrees(address_of(bench), address_of(jobs), bounds[batch], bounds[batch + 1])

        share(len(bounds) - 1, work, report)

    def join(self, clusters: NDArray[Any]) -> Any:
        """Build the top tree, and return its job.

        Its elements are the slots of the clusters' roots, so that a stray or outsize triangle in a
        cluster swells no box but its own.
        """
        roots = self.nodes[clusters["root"]]
        used = roots["children"] != EMPTY
        corners = np.ascontiguousarray(roots["planes"].transpose(0, 2, 1)[used]).reshape(-1, 3)
        children, pairs = roots["children"][used], np.arange(len(corners), dtype=np.int32).reshape(-1, 2)
        source, top = _describe([(corners, pairs)]), np.zeros(1, JOB)
        top["source"], top["count"], top["subtrees"] = address_of(source), len(pairs), address_of(children)
        self.build(top)
        top["stack_size"] += clusters["stack_size"].max()
        return top[0]
