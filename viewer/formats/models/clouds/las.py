"""LAS, and LAZ with COPC. laspy knows the header and the records."""

import os
import struct
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO

import laspy
import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.assembly.faces import new_scene, with_only_object
from viewer.formats.models.clouds.columns import Columns, check_count
from viewer.formats.models.clouds.las_units import note_unit
from viewer.formats.models.clouds.laz import unpacked_records
from viewer.geometry.arrays import Floats
from viewer.progress import report
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.attributes import value_attributes
from viewer.scene.shapes.mesh import Mesh

_BLOCK_POINTS = 2**16
"""Records are split into columns a block at a time, which stays in the cache."""
_BATCH_POINTS, _MOST_THREADS = 2**20, 4
_SMALLEST_HEADER, _HEADER_1_4, _VLR_HEADER, _EVLR_HEADER = 227, 375, 54, 60
_CHANNELS = ("red", "green", "blue")


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    header = _read_header(path)
    if header.point_count == 0:
        raise ValueError("it holds no points")
    with path.open("rb") as file:
        batches = (unpacked_records if header.are_points_compressed else _stored_records)(file, header)
        vertices, values = _split_columns(batches, header)
    scene = new_scene(Z_UP)
    note_unit(scene, header)
    mesh = Mesh(vertices, colors=_colors(values), attributes=value_attributes(values), copy=False)
    return with_only_object(scene, mesh, path)


def _read_header(path: Path) -> laspy.LasHeader:
    with path.open("rb") as file:
        _check_counts(file.read(_HEADER_1_4), path.stat().st_size)
        file.seek(0)
        try:
            with warnings.catch_warnings(action="ignore"):
                header = laspy.LasHeader.read_from(file, read_evlrs=True)
            header.point_format.dtype()
        except Exception as error:  # laspy lets through whatever its parsing raises.
            raise ValueError(f"its LAS header is damaged: {str(error) or type(error).__name__}") from None
    if not (np.isfinite([header.scales, header.offsets]).all() and header.scales.all()):
        raise ValueError("its LAS header is damaged: a scale is zero, or a scale or offset is not finite")
    return header


def _check_counts(start: bytes, size: int) -> None:
    """laspy would loop over as many variable-length records as the header declares."""
    if not start.startswith(b"LASF"):
        raise ValueError("it is not a LAS or LAZ file: it does not start with LASF")
    if size < _SMALLEST_HEADER:
        raise ValueError("it is cut short within its header")
    points_offset, records = struct.unpack_from("<II", start, 96)
    if points_offset > size or records * _VLR_HEADER > points_offset:
        raise ValueError("it is cut short: its header declares more records than there is room for")
    if start[25] >= 4 and len(start) == _HEADER_1_4:
        offset, records = struct.unpack_from("<QI", start, 235)
        if records and offset + records * _EVLR_HEADER > size:
            raise ValueError("it is cut short: the extended records at its end are missing")


def _stored_records(file: BinaryIO, header: laspy.LasHeader) -> Iterator[NDArray[Any]]:
    count, record = header.point_count, header.point_format.dtype()
    end = header.start_of_first_evlr if header.number_of_evlrs else file.seek(0, 2)
    check_count(count, max(end - header.offset_to_point_data, 0) // record.itemsize)
    file.seek(header.offset_to_point_data)
    starts = range(0, count, _BATCH_POINTS)
    return (np.fromfile(file, record, min(_BATCH_POINTS, count - start)) for start in starts)


def _split_columns(batches: Iterator[NDArray[Any]], header: laspy.LasHeader) -> tuple[Floats, Columns]:
    """The coordinates, and every other dimension under laspy's name."""
    count, layout = header.point_count, header.point_format
    sample = laspy.ScaleAwarePointRecord.zeros(1, header=header)
    vertices, values = np.empty((count, 3)), {}
    for name in list(layout.dimension_names)[3:]:
        column = np.asarray(sample[name])
        values[name] = np.zeros((count, *column.shape[1:]), column.dtype)

    @np.errstate(all="ignore")
    def split(records: NDArray[Any], start: int) -> None:
        points = laspy.ScaleAwarePointRecord(records, layout, header.scales, header.offsets)
        rows = slice(start, start + len(records))
        for axis, name in enumerate("xyz"):
            vertices[rows, axis] = points[name]
        for name, column in values.items():
            # Most flags are never set, and zeros take no memory until they are written.
            if (block := np.ascontiguousarray(points[name])).view(np.uint8).max():
                column[rows] = block

    done = 0
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        for batch in batches:
            starts = range(0, len(batch), _BLOCK_POINTS)
            for work in [pool.submit(split, batch[at : at + _BLOCK_POINTS], done + at) for at in starts]:
                work.result()
            done += len(batch)
            report(f"Reading {count:,} points", done / count)
    return vertices, values


def _colors(values: Columns) -> NDArray[np.uint8] | None:
    """The standard asks for 16 bits, but many programs store 8 unscaled. All black means no colours."""
    channels = [values[name] for name in _CHANNELS if name in values and values[name].dtype == np.uint16]
    brightest = max(channel.max(initial=0) for channel in channels) if len(channels) == 3 else 0
    if not brightest:
        return None
    colors = np.empty((len(channels[0]), 4), np.uint8)
    for start in range(0, len(colors), _BLOCK_POINTS):
        rows = slice(start, start + _BLOCK_POINTS)
        red, green, blue = (
            channel[rows].astype("<u4") >> (8 if brightest > 255 else 0) for channel in channels
        )
        colors.view("<u4")[rows, 0] = red | green << 8 | blue << 16 | 0xFF000000
    return colors
