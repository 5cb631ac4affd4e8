"""Dealing a large mesh's elements into clusters that can be built apart, on all cores.

Cuts are planned on a sample, so the whole mesh is read once and no box of it is kept.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.boxes import choose_centre, element_box
from viewer.kernels.compiling import compiled
from viewer.kernels.cuts import MAX_DEPTH, PART, cut_part, features_of, whole_part
from viewer.kernels.memory import address_of, aligned, pointer, record, store
from viewer.kernels.sources import SOURCE
from viewer.kernels.workers import share

_SAMPLE_STEP = 128
_SAMPLES_IN_CLUSTER = 24
_CHUNK = 1 << 16
_BLOCK = 256
_CUT = np.dtype([("feature", np.int32), ("value", np.float32), ("lower", np.int32), ("depth", np.int32)])
"""The upper side follows the lower. A cluster is its own lower side, and has NaN for a value."""


def deal(source: int, order: NDArray[np.int32], report: Callable[[float], object]) -> NDArray[Any]:
    """Fill `order` with the elements of the source at an address, cluster by cluster. Returns the sizes."""
    samples, chunks = len(order) // _SAMPLE_STEP, -(-len(order) // _CHUNK)
    cuts, parts = np.empty(2 * samples + 1, _CUT), np.empty(MAX_DEPTH + 2, PART)
    sides = aligned(16 * samples, np.float32).reshape(2, -1)
    used = _plan_cuts(source, samples, *map(address_of, (cuts, parts, *sides)))
    labels, counts = np.empty(len(order), np.int32), np.zeros((chunks, used), np.int32)

    def label(numbers: Iterator[int]) -> None:
        block = aligned(8 * _BLOCK, np.float32)
        for chunk in numbers:
            _label(source, chunk * _CHUNK, *map(address_of, (cuts, block, labels, counts[chunk])))

    share(chunks, label, report)
    sizes = counts.sum(axis=0)
    places = (np.cumsum(counts, axis=0) - counts + (np.cumsum(sizes) - sizes)).astype(np.int32)

    def scatter(numbers: Iterator[int]) -> None:
        for chunk in numbers:
            _scatter(source, chunk * _CHUNK, *map(address_of, (labels, places[chunk], order)))

    share(chunks, scatter)
    return sizes[sizes > 0]


@compiled
def _plan_cuts(source_address: int, samples: int, cuts: int, parts: int, even: int, odd: int) -> int:
    source = record(source_address, SOURCE, 0)
    choose_centre(source)
    count = 0
    for sample in range(samples):
        # Uneven steps, which no pattern in the file's order can fall between.
        box, usable = element_box(source, sample * _SAMPLE_STEP + (sample * 2654435761 >> 16) % _SAMPLE_STEP)
        store(pointer(even, np.float32), 8 * count, features_of(box, count))
        count += usable
    whole_part(record(parts, PART, 0), even, count)
    record(parts, PART, 0).cut, waiting, used = 0, 1, 1
    while waiting:
        part, upper = record(parts, PART, waiting - 1), record(parts, PART, waiting)
        cut = record(cuts, _CUT, part.cut)
        if part.end - part.start > _SAMPLES_IN_CLUSTER:
            cut.feature, cut.value = cut_part(part, upper, even, odd)
            cut.lower, part.cut, upper.cut = used, used, used + 1
            waiting, used = waiting + 1, used + 2
        else:
            cut.feature, cut.value, cut.lower = 0, np.nan, part.cut
            waiting -= 1
    return used


@compiled
def _label(source_address: int, first: int, cuts: int, block: int, labels: int, counts: int) -> None:
    source, features = record(source_address, SOURCE, 0), pointer(block, np.float32)
    for start in range(first, min(first + _CHUNK, source.count), _BLOCK):
        size, reached = min(_BLOCK, source.count - start), pointer(labels + 4 * start, np.int32)
        for row in range(size):
            store(features, 8 * row, features_of(element_box(source, start + row)[0], row))
            reached[row] = 0
        moved = True
        while moved:  # A level at a time for the whole block, so that no step waits for the one before.
            moved = False
            for row in range(size):
                cut = record(cuts, _CUT, reached[row])
                side = cut.lower + (features[8 * row + cut.feature] >= cut.value)
                moved |= side != reached[row]
                reached[row] = side
        for row in range(size):
            pointer(counts, np.int32)[reached[row]] += 1


@compiled
def _scatter(source: int, first: int, labels: int, places: int, order: int) -> None:
    for row in range(first, min(first + _CHUNK, record(source, SOURCE, 0).count)):
        label = pointer(labels, np.int32)[row]
        pointer(order, np.int32)[pointer(places, np.int32)[label]] = row
        pointer(places, np.int32)[label] += 1
