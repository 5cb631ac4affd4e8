"""LAS, and LAZ with COPC. laspy knows the records; lazrs, which can crash, unpacks in a child process."""

import struct
import tempfile
import warnings
from pathlib import Path

import laspy
import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.isolation import run_isolated
from viewer.formats.common.limits import check_unpacked
from viewer.formats.models.assembly.faces import new_scene, with_only_object
from viewer.formats.models.clouds.columns import Columns, check_count
from viewer.formats.models.clouds.las_units import note_unit
from viewer.geometry.arrays import Floats
from viewer.progress import report
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.attributes import value_attributes
from viewer.scene.shapes.mesh import Mesh

_BLOCK_POINTS = 2**15
"""Records are split into columns a block at a time, which stays in the cache."""
_UNPACKED_POINTS = 2**21
"""Enough LAZ chunks at once to keep every core busy."""
_SMALLEST_HEADER, _HEADER_1_4, _VLR_HEADER, _EVLR_HEADER = 227, 375, 54, 60
_CHANNELS = ("red", "green", "blue")


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    header = _read_header(path)
    size = header.point_count * header.point_format.size
    if header.are_points_compressed:
        check_unpacked(size)
        with tempfile.TemporaryDirectory(prefix="pickview-", ignore_cleanup_errors=True) as folder:
            records = Path(folder, "records")
            seconds = 30 + path.stat().st_size / 200_000
            run_isolated(_unpack, path.absolute(), records, library="LAZ", seconds=seconds)
            vertices, values = _read_columns(records, 0, header)
    else:
        vertices, values = _read_columns(path, header.offset_to_point_data, header)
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


def _unpack(path: Path, target: Path) -> None:
    try:
        with laspy.open(path, read_evlrs=False) as reader, target.open("wb") as file:
            for points in reader.chunk_iterator(_UNPACKED_POINTS):
                file.write(points.array.data)
    except (laspy.LaspyException, RuntimeError) as error:
        raise ValueError(f"its LAZ data is damaged or cut short: {error}") from None


def _read_columns(path: Path, offset: int, header: laspy.LasHeader) -> tuple[Floats, Columns]:
    """The coordinates, and every other dimension under laspy's name."""
    count, layout = header.point_count, header.point_format
    check_count(count, (path.stat().st_size - offset) // layout.size)
    sample = laspy.ScaleAwarePointRecord.zeros(1, header=header)
    values = {}
    for name in list(layout.dimension_names)[3:]:
        column = np.asarray(sample[name])
        values[name] = np.zeros((count, *column.shape[1:]), column.dtype)
    vertices, record = np.empty((count, 3)), layout.dtype()
    with path.open("rb") as file:
        file.seek(offset)
        for start in range(0, count, _BLOCK_POINTS):
            report(f"Reading {count:,} points", start / count)
            rows = slice(start, min(start + _BLOCK_POINTS, count))
            records = np.fromfile(file, record, rows.stop - start)
            points = laspy.ScaleAwarePointRecord(records, layout, header.scales, header.offsets)
            for axis, name in enumerate("xyz"):
                vertices[rows, axis] = points[name]
            for name, column in values.items():
                # Most flags are never set, and zeros take no memory until they are written.
                if (block := np.ascontiguousarray(points[name])).any():
                    column[rows] = block
    return vertices, values


def _colors(values: Columns) -> NDArray[np.uint8] | None:
    """The standard asks for 16 bits, but many programs store 8 unscaled. All black means no colours."""
    channels = [values[name] for name in _CHANNELS if name in values and values[name].dtype == np.uint16]
    brightest = max(channel.max(initial=0) for channel in channels) if len(channels) == 3 else 0
    if not brightest:
        return None
    colors = np.full((len(channels[0]), 4), 255, np.uint8)
    for place, channel in enumerate(channels):
        colors[:, place] = channel >> 8 if brightest > 255 else channel
    return colors
