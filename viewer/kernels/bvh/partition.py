"""The top-level partition of a large mesh into clusters, whose BVHs can be built apart on all cores.

As in Bonsai (Ganestam, Barringer, Doggett and Akenine-Moller 2015), a top BVH then joins them. The splits are
planned on a sample, so the whole mesh is read once and no box of it is kept.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.boxes import choose_centre, element_box
from viewer.kernels.bvh.splits import MAX_DEPTH, SPAN, features_of, split_span, whole_span
from viewer.kernels.compiling import standalone
from viewer.kernels.memory import address_of, aligned, pointer, record, store
from viewer.kernels.records import Address, Float32, Int32, dtype_of
from viewer.kernels.workers import share

_SAMPLE_STEP = 128
"""One element in so many is sampled. More samples would even out the clusters, and take longer to split."""
_SAMPLES_IN_CLUSTER = 24
"""About 3,000 elements, whose boxes stay in the L2 cache. Smaller clusters make the top BVH larger."""
_CHUNK = 1 << 16
"""Elements that a thread takes at a time: enough to hide the call, few enough to share evenly."""
_BLOCK = 256
"""Elements that descend the splits together, within the L1 cache."""


class _Split:
    """The upper side follows the lower. A cluster is its own lower side, and has NaN for a value."""

    feature: Int32
    value: Float32
    lower: Int32
    depth: Int32


_SPLIT = dtype_of(_Split)


def partition(blas: Address, order: NDArray[np.int32], report: Callable[[float], object]) -> NDArray[Any]:
    """Fill `order` with the elements of the source at an address, cluster by cluster. Returns the sizes."""
    samples, chunks = len(order) // _SAMPLE_STEP, -(-len(order) // _CHUNK)
    splits, spans = np.empty(2 * samples + 1, _SPLIT), np.empty(MAX_DEPTH + 2, SPAN)
    sides = aligned(16 * samples, np.float32).reshape(2, -1)
    used = _plan_splits(blas, samples, *map(address_of, (splits, spans, *sides)))
    labels, counts = np.empty(len(order), np.int32), np.zeros((chunks, used), np.int32)

    def label(numbers: Iterator[int]) -> None:
        block = aligned(8 * _BLOCK, np.float32)
        for chunk in numbers:
            _label(blas, chunk * _CHUNK, *map(address_of, (splits, block, labels, counts[chunk])))

    share(chunks, label, report)
    sizes = counts.sum(axis=0)
    places = (np.cumsum(counts, axis=0) - counts + (np.cumsum(sizes) - sizes)).astype(np.int32)

    def scatter(numbers: Iterator[int]) -> None:
        for chunk in numbers:
            _scatter(blas, chunk * _CHUNK, *map(address_of, (labels, places[chunk], order)))

    share(chunks, scatter)
    return sizes[sizes > 0]


@standalone
def _plan_splits(
    blas_address: Address, samples: int, splits: Address, spans: Address, even: Address, odd: Address
) -> int:
    blas = record(blas_address, BLAS, 0)
    choose_centre(blas)
    count = 0
    for sample in range(samples):
        # Uneven steps, which no pattern in the file's order can fall between.
        box, usable = element_box(blas, sample * _SAMPLE_STEP + (sample * 2654435761 >> 16) % _SAMPLE_STEP)
        store(pointer(even, np.float32), 8 * count, features_of(box, count))
        count += usable
    whole_span(record(spans, SPAN, 0), even, count)
    record(spans, SPAN, 0).split, waiting, used = 0, 1, 1
    while waiting:
        span, upper = record(spans, SPAN, waiting - 1), record(spans, SPAN, waiting)
        split = record(splits, _SPLIT, span.split)
        if span.end - span.start > _SAMPLES_IN_CLUSTER:
            split.feature, split.value = split_span(span, upper, even, odd)
            split.lower, span.split, upper.split = used, used, used + 1
            waiting, used = waiting + 1, used + 2
        else:
            split.feature, split.value, split.lower = 0, np.nan, span.split
            waiting -= 1
    return used


@standalone
def _label(
    blas_address: Address, first: int, splits: Address, block: Address, labels: Address, counts: Address
) -> None:
    blas, features = record(blas_address, BLAS, 0), pointer(block, np.float32)
    for start in range(first, min(first + _CHUNK, blas.count), _BLOCK):
        size, reached = min(_BLOCK, blas.count - start), pointer(labels + 4 * start, np.int32)
        for row in range(size):
            store(features, 8 * row, features_of(element_box(blas, start + row)[0], row))
            reached[row] = 0
        moved = True
        while moved:  # A level at a time for the whole block, so that no step waits for the one before.
            moved = False
            for row in range(size):
                split = record(splits, _SPLIT, reached[row])
                side = split.lower + (features[8 * row + split.feature] >= split.value)
                moved |= side != reached[row]
                reached[row] = side
        for row in range(size):
            pointer(counts, np.int32)[reached[row]] += 1


@standalone
def _scatter(blas: Address, first: int, labels: Address, places: Address, order: Address) -> None:
    for row in range(first, min(first + _CHUNK, record(blas, BLAS, 0).count)):
        label = pointer(labels, np.int32)[row]
        pointer(order, np.int32)[pointer(places, np.int32)[label]] = row
        pointer(places, np.int32)[label] += 1
