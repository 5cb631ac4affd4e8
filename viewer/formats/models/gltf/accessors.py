"""Accessors as arrays. Packed data is viewed in place, not copied."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.gltf.buffers import GltfBuffers
from viewer.formats.models.gltf.schema import Accessor, Gltf, Sparse, item
from viewer.formats.models.gltf.topology import RESTART
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.shapes.arrays import first_stray_index

COMPONENTS = {
    code: np.dtype(f"<{name}")
    for code, name in {
        **{5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5124: "i4", 5125: "u4"},
        **{5126: "f4", 5130: "f8", 5131: "f2"},
    }.items()
}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_FREE_ROWS = 1_000_000


class Accessors:
    def __init__(self, document: Gltf, buffers: GltfBuffers) -> None:
        self.decoded: dict[int, NDArray[Any]] = {}
        """Rows that stand in for an accessor's own, from Draco."""
        self.budget = buffers.budget
        self._document, self._buffers = document, buffers
        self._read_before: dict[int, NDArray[Any]] = {}

    def stored(self, index: int, widths: tuple[int, ...], count: int | None = None) -> NDArray[Any]:
        """The rows (n, width) in the file's own type. `count` is how many there must be."""
        accessor = item(self._document.accessors, index, "accessor")
        rows = self.decoded.get(index)
        width = _WIDTHS.get(accessor.type) if rows is None else rows.shape[1]
        if width not in widths or accessor.component_type not in COMPONENTS:
            kind = f"{accessor.type} of component type {accessor.component_type}"
            raise ValueError(f"accessor {index} holds {kind}, which does not suit its use")
        length = accessor.count if rows is None else len(rows)
        if count is not None and length != count:
            raise ValueError(f"accessor {index} has {length:,} elements, where {count:,} are needed")
        if rows is None and (rows := self._read_before.get(index)) is None:
            rows = self._read_before[index] = self._read(index, accessor, vouched=count is not None)
        return rows

    def as_floats(self, index: int, rows: NDArray[Any]) -> Floats:
        """Some of an accessor's `stored` rows as the numbers that they stand for, with no rounding."""
        if rows.dtype.kind == "f":
            return rows.astype(np.float32) if rows.itemsize == 2 else rows
        if self._document.accessors[index].normalized:
            return np.maximum(rows / np.iinfo(rows.dtype).max, -1.0)
        return rows.astype(np.float32 if rows.itemsize <= 2 else np.float64)

    def floats(self, index: int, width: int, count: int | None = None) -> Floats:
        rows = self.stored(index, (width,), count)
        self.budget.spend(8 * rows.size)
        return self.as_floats(index, rows)

    def is_normalized(self, index: int) -> bool:
        return self._document.accessors[index].normalized

    def indices(self, index: int, vertex_count: int, restarts: bool = False) -> Ints:
        """Checked vertex numbers (n,), as int32. With `restarts`, the type's largest value gives RESTART."""
        numbers = self.stored(index, (1,))[:, 0]
        if numbers.dtype.kind == "f":
            raise ValueError(f"accessor {index} holds fractions, where indices are needed")
        self.budget.spend(4 * len(numbers))
        # Read as unsigned, a negative index is too large, so one pass checks both ends.
        numbers = numbers.view(f"<u{numbers.itemsize}")
        if first_stray_index(numbers, vertex_count) is None:
            return numbers.view(np.int32) if numbers.itemsize == 4 else numbers.astype(np.int32)
        breaks = restarts & (numbers == np.iinfo(numbers.dtype).max)
        if (strays := numbers[~breaks & (numbers >= vertex_count)]).size:
            raise ValueError(
                f"accessor {index} holds the index {strays[0]}, but there are {vertex_count} vertices"
            )
        return np.where(breaks, np.int32(RESTART), numbers.astype(np.int32))

    def _read(self, index: int, accessor: Accessor, vouched: bool) -> NDArray[Any]:
        dtype, shape = COMPONENTS[accessor.component_type], (accessor.count, _WIDTHS[accessor.type])
        if accessor.buffer_view is not None:
            rows = self._rows(index, accessor.buffer_view, accessor.byte_offset, dtype, shape)
        elif vouched or accessor.count <= max(_FREE_ROWS, self._buffers.stored_bytes):
            rows = np.broadcast_to(np.zeros(1, dtype), shape)
        else:
            raise ValueError(f"accessor {index} declares {accessor.count:,} elements, and has no data")
        if accessor.sparse:
            self.budget.spend(rows.nbytes)
            rows = self._patch(index, rows, accessor.sparse)
        return rows

    def _patch(self, index: int, rows: NDArray[Any], sparse: Sparse) -> NDArray[Any]:
        where, what, kind = sparse.indices, sparse.values, COMPONENTS[sparse.indices.component_type]
        places = self._rows(index, where.buffer_view, where.byte_offset, kind, (sparse.count, 1))[:, 0]
        shape = (sparse.count, rows.shape[1])
        values = self._rows(index, what.buffer_view, what.byte_offset, rows.dtype, shape)
        if len(places) and places.max() >= len(rows):
            raise ValueError(f"accessor {index} replaces element {places.max()}, but has only {len(rows)}")
        rows = rows.copy()
        rows[places] = values
        return rows

    def _rows(
        self, index: int, view: int, offset: int, dtype: np.dtype[Any], shape: tuple[int, int]
    ) -> NDArray[Any]:
        data, size = self._buffers.view(view), shape[1] * dtype.itemsize
        stride = self._document.buffer_views[view].byte_stride or size
        if stride < size:
            raise ValueError(f"accessor {index} has elements of {size} bytes, only {stride} bytes apart")
        if shape[0] == 0:
            return np.empty(shape, dtype)
        if offset + (shape[0] - 1) * stride + size > len(data):
            raise ValueError(
                f"accessor {index} declares {shape[0]:,} elements, more than its {len(data):,} bytes hold"
            )
        rows: NDArray[Any] = np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))
        if rows.flags.aligned:
            return rows
        self.budget.spend(rows.nbytes)
        return rows.copy()
