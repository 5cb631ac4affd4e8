"""The Point Cloud Library's PCD, as text, binary or compressed.

It is read here, as pypcd4 refuses headers before version 0.7 and text with runs of blanks, and mixes up the
parts of a vector in a compressed file.
"""

import re
import struct
from pathlib import Path
from typing import Any, NamedTuple

import lzf
import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.limits import check_unpacked
from viewer.formats.common.text import decode
from viewer.formats.models.assembly.colors import unpacked_rgb
from viewer.formats.models.assembly.faces import new_scene, with_only_object
from viewer.formats.models.clouds.columns import check_count, take_table
from viewer.formats.models.scanning.rows import read_rows
from viewer.formats.models.scanning.text_file import TextFile
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.attributes import value_attributes
from viewer.scene.shapes.mesh import Mesh

_DATA_LINE = re.compile(
    rb"(?:^|\r)[ \t]*DATA[ \t]+(\w+)[ \t]*(?:\r\n|\r|\n|\Z)", re.IGNORECASE | re.MULTILINE
)
_TYPES = {f"{kind}{size}" for kind in "IU" for size in (1, 2, 4, 8)} | {"F4", "F8"}
_PADDING = "_"
_AXES, _NORMALS = ("x", "y", "z"), ("normal_x", "normal_y", "normal_z")
_LZF_BEST_RATIO = 88
"""Three bytes stand for at most 264."""

Tables = list[NDArray[Any]]
"""One (points, count) array for each field."""


class _Field(NamedTuple):
    name: str
    type: np.dtype[Any]
    width: int

    @property
    def size(self) -> int:
        return self.type.itemsize * self.width


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    file = TextFile(path)
    data_line = _DATA_LINE.search(file.head)
    if data_line is None:
        raise ValueError("it is not a PCD file, or is cut short: its header has no DATA line")
    fields, count = _read_header(decode(file.head[: data_line.start()]))
    readers = {b"ascii": _text_columns, b"binary": _binary_columns, b"binary_compressed": _packed_columns}
    if (read_columns := readers.get(data_line[1].lower())) is None:
        raise file.fault("DATA must be ascii, binary or binary_compressed", data_line.start(1))
    values = {
        field.name: column[:, 0] if field.width == 1 else column
        for field, column in zip(fields, read_columns(file, data_line.end(), fields, count), strict=True)
        if field.name != _PADDING
    }
    vertices, normals = take_table(values, _AXES), take_table(values, _NORMALS)
    if vertices is None:
        raise ValueError("its points have no x, y and z")
    packed = [name for name in ("rgb", "rgba") if name in values and values[name][:1].nbytes == 4]
    colors = unpacked_rgb(values.pop(packed[0]).ravel()) if packed else None
    mesh = Mesh(vertices, normals=normals, colors=colors, attributes=value_attributes(values), copy=False)
    return with_only_object(new_scene(Z_UP), mesh, path)


def _read_header(text: str) -> tuple[list[_Field], int]:
    said = {words[0].upper(): words[1:] for words in map(str.split, text.splitlines()) if words}
    names = said.get("FIELDS") or said.get("COLUMNS") or []
    sizes, kinds, widths = (
        said.get(key, [default] * len(names))
        for key, default in (("SIZE", "4"), ("TYPE", "F"), ("COUNT", "1"))
    )
    if not names or not len(names) == len(sizes) == len(kinds) == len(widths):
        raise ValueError("its header must give as many of SIZE, TYPE and COUNT as of FIELDS")
    fields = []
    for name, size, kind, width in zip(names, sizes, kinds, widths, strict=True):
        if kind.upper() + size not in _TYPES:
            raise ValueError(f"its field {name} has the unknown type {kind} of size {size}")
        fields.append(_Field(name, np.dtype(f"<{kind.lower()}{size}"), max(_whole("COUNT", [width]), 1)))
    if "POINTS" in said:
        count = _whole("POINTS", said["POINTS"])
    else:
        count = _whole("WIDTH", said.get("WIDTH", [])) * _whole("HEIGHT", said.get("HEIGHT", ["1"]))
    if count == 0:
        raise ValueError("it holds no points")
    return fields, count


def _whole(key: str, words: list[str]) -> int:
    if not words or not re.fullmatch("[0-9]{1,18}", words[0]):
        raise ValueError(f"its header must give {key} as a whole number")
    return int(words[0])


def _text_columns(file: TextFile, offset: int, fields: list[_Field], count: int) -> Tables:
    rows, width = read_rows(file, offset), sum(field.width for field in fields)
    if (wrong := rows.sizes != width).any():
        raise file.fault(f"a point needs {width} numbers", rows.offsets[wrong.argmax()])
    check_count(count, len(rows.sizes))
    if len(rows.sizes) > count:
        raise file.fault(f"more points follow the {count:,} that it declares", rows.offsets[count])
    table, columns, start = rows.values.reshape(count, width), [], 0
    for field in fields:
        places, start = range(start, start + field.width), start + field.width
        column = table[:, places.start : places.stop]
        if field.type.kind != "f" and field.type.itemsize == 8 and np.abs(column).max() >= 2**53:
            with file.open(offset) as text:  # Times in nanoseconds have more digits than a float holds.
                column = np.loadtxt(text, field.type, usecols=places, ndmin=2)
        typed = column.astype(field.type)
        is_kept = field.name not in _AXES and (field.type.kind == "f" or np.array_equal(typed, column))
        columns.append(typed if is_kept else column)
    return columns


def _binary_columns(file: TextFile, offset: int, fields: list[_Field], count: int) -> Tables:
    size = sum(field.size for field in fields)
    check_count(count, (file.size - offset) // size)
    with file.open(offset) as source:
        data = source.read(count * size)
    columns, start = [], 0
    for field in fields:
        columns.append(np.ndarray((count, field.width), field.type, data, start, (size, field.type.itemsize)))
        start += field.size
    return columns


def _packed_columns(file: TextFile, offset: int, fields: list[_Field], count: int) -> Tables:
    """One LZF block, which holds each field for all points in turn."""
    with file.open(offset) as source:
        packed_size, size = struct.unpack("<II", source.read(8).ljust(8, b"\xff"))
        if packed_size > file.size - offset - 8:
            raise ValueError("it is cut short within its compressed points")
        check_unpacked(count * sum(field.size for field in fields))
        data = None
        if size == count * sum(field.size for field in fields) and size <= _LZF_BEST_RATIO * packed_size:
            try:
                data = lzf.decompress(source.read(packed_size), size)
            except ValueError:
                data = None
    if data is None or len(data) != size:
        raise ValueError("its compressed points are damaged, or are not those that its header declares")
    columns, start = [], 0
    for field in fields:
        columns.append(np.ndarray((count, field.width), field.type, data, start).copy())
        start += count * field.size
    return columns
