"""Unpacks LAZ records with lazrs.

lazrs allocates whatever sizes a file declares, and ends the process if it cannot, so they are checked first.
A child process would be safe too, but passing the points back makes opening half as slow again.
"""

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import laspy
import lazrs
import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.limits import check_unpacked
from viewer.formats.models.clouds.columns import check_count

_BATCH_POINTS = 800_000
"""Sixteen chunks of the usual size, which the cores share."""
_LARGEST_BUFFERED_CHUNK = 2**28
"""In bytes. The parallel decoder holds whole chunks."""
_UNCHUNKED = 1
_ITEMS_OFFSET = 34
_LAYERS = {10: 9, 11: 1, 12: 2, 13: 1}
"""How many layers each item of LAS 1.4 is packed in: the point, RGB, RGB with infrared, and the waveform."""
_EXTRA_BYTES_ITEM = 14
"""It has a layer for each byte."""


def unpacked_records(file: BinaryIO, header: laspy.LasHeader) -> Iterator[NDArray[Any]]:
    """Checks the file at once. Each batch of records is overwritten by the next."""
    check_unpacked(header.point_count * header.point_format.size)
    described = header.vlrs.get("LasZipVlr")
    if not described:
        raise ValueError("its points are compressed, but the record that says how is missing")
    return _batches(file, header, bytes(described[0].record_data))


def _batches(file: BinaryIO, header: laspy.LasHeader, description: bytes) -> Iterator[NDArray[Any]]:
    count = header.point_count
    try:
        largest = _check_chunks(file, header, description) * header.point_format.size
        file.seek(header.offset_to_point_data)
        is_parallel = 0 < largest <= _LARGEST_BUFFERED_CHUNK
        decoder = (lazrs.ParLasZipDecompressor if is_parallel else lazrs.LasZipDecompressor)(
            file, description
        )
        records = np.empty(min(count, _BATCH_POINTS), header.point_format.dtype())
        for start in range(0, count, _BATCH_POINTS):
            decoder.decompress_many(records[: count - start].view(np.uint8))
            yield records[: count - start]
    except (lazrs.LazrsError, struct.error) as error:
        raise ValueError(f"its LAZ data is damaged or cut short: {error}") from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's, which cannot be imported.
            raise ValueError("its LAZ data is damaged: the decoder stopped on it") from None
        raise


def _check_chunks(file: BinaryIO, header: laspy.LasHeader, description: bytes) -> int:
    """The most points in a chunk, or 0 for the oldest files, which have no chunks."""
    packing, record_size = lazrs.LazVlr(description), header.point_format.size
    items = [*struct.iter_unpack("<HHH", description[_ITEMS_OFFSET:])]
    if sum(size for _, size, _ in items) != record_size:
        raise ValueError("its LAZ data is damaged: the packed records are not those of its header")
    layers = sum(size if kind == _EXTRA_BYTES_ITEM else _LAYERS.get(kind, 0) for kind, size, _ in items)
    if description[0] == _UNCHUNKED and not layers:
        return 0
    start, end = header.offset_to_point_data + 8, _chunk_table_offset(file, header.offset_to_point_data)
    if _read(file, end + 4, "<I")[0] > end - start:
        raise ValueError("its LAZ data is damaged: it lists more chunks than it has bytes")
    file.seek(header.offset_to_point_data)
    chunks = lazrs.read_chunk_table(file, packing)
    check_count(header.point_count, sum(points for points, _ in chunks))
    for points, size in chunks:
        # A layered chunk holds its first point unpacked, its count, the layers' sizes, and the layers.
        fits = start + size <= end
        if fits and layers and points:
            fits = size == record_size + 4 + 4 * layers + sum(
                _read(file, start + record_size + 4, f"<{layers}I")
            )
        if not fits:
            raise ValueError("its LAZ data is damaged: a chunk is not of the size that is listed")
        start += size
    return max((points for points, _ in chunks), default=0)


def _chunk_table_offset(file: BinaryIO, points_offset: int) -> int:
    size = file.seek(0, 2)
    (offset,) = _read(file, points_offset, "<q")
    if offset == -1:  # Written as a stream, so the offset comes last.
        (offset,) = _read(file, size - 8, "<q")
    if not points_offset + 8 <= offset <= size - 8:
        raise ValueError("it is cut short: the table of its LAZ chunks is missing")
    return offset


def _read(file: BinaryIO, offset: int, layout: str) -> tuple[int, ...]:
    file.seek(offset)
    return struct.unpack(layout, file.read(struct.calcsize(layout)))
