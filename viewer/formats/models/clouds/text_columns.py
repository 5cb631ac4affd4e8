"""What the columns of a text cloud mean: by their headings, or else by the numbers in them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.assembly.faces import unit_colors
from viewer.formats.models.clouds.columns import Columns, take_table
from viewer.formats.tables.layout import heading_of
from viewer.geometry.arrays import Floats
from viewer.scene.shapes.attributes import value_attributes
from viewer.scene.shapes.mesh import Mesh

AXES = {
    "x": ("x", "easting", "east", "posx", "points0", "e"),
    "y": ("y", "northing", "north", "posy", "points1", "n"),
    "z": ("z", "elevation", "elev", "height", "altitude", "posz", "points2", "h"),
}
_COLORS = ("r g b", "red green blue", "rf gf bf")
_NORMALS = ("nx ny nz", "normalx normaly normalz")


def cloud_of(columns: Columns, axes: tuple[str, ...], path: Path, has_header: bool) -> Mesh:
    vertices = take_table(columns, axes)
    assert vertices is not None
    suffix = path.suffix.lower()
    if has_header:
        normals, colors = _take_named(columns, _NORMALS), _take_named(columns, _COLORS)
    elif suffix == ".xyzrgb":
        normals, colors = None, _take_first(columns, _are_colors)
    else:
        normals = _take_first(columns, _are_normals)
        colors = _take_first(columns, _are_colors, intensity_first=suffix == ".pts")
        if suffix == ".pts" and "column 4" in columns:
            columns = {"intensity": columns.pop("column 4"), **columns}
    if colors is not None:
        colors = colors.astype(np.uint8) if _are_bytes(colors) else unit_colors(colors)
    values = {name: _narrowed(column) for name, column in columns.items()}
    return Mesh(vertices, normals=normals, colors=colors, attributes=value_attributes(values), copy=False)


def starts_with_point_numbers(columns: Columns) -> bool:
    """As in a survey: whole numbers that rise, mostly by one, before coordinates that are not whole."""
    if len(columns) < 4:
        return False
    first, *rest = list(columns.values())[:3]
    steps = np.diff(first)
    counts = len(steps) > 1 and steps.min() >= 1 and np.median(steps) == 1 and not (first % 1).any()
    return bool(counts and all((column % 1 > 0).any() for column in rest))


def _take_named(columns: Columns, spellings: tuple[str, ...]) -> Floats | None:
    names = {heading_of(name): name for name in columns}
    for headings in map(str.split, spellings):
        if names.keys() >= set(headings):
            return take_table(columns, tuple(names[heading] for heading in headings))
    return None


def _take_first(
    columns: Columns, fits: Callable[[Floats], bool], intensity_first: bool = False
) -> Floats | None:
    """Three neighbouring columns that fit. Of several such, those that rise and fall together the most."""
    names = list(columns)
    triples = [tuple(names[start : start + 3]) for start in range(len(names) - 2)]
    triples = triples[1:] if intensity_first and len(triples) > 1 else triples
    step = 1 + len(columns[names[0]]) // 10_000 if names else 1
    samples = {triple: np.column_stack([columns[name][::step] for name in triple]) for triple in triples}
    for triple in sorted(triples, key=lambda each: np.nan_to_num(np.ptp(samples[each], axis=1).mean())):
        if fits(samples[triple]) and fits(np.column_stack([columns[name] for name in triple])):
            return take_table(columns, triple)
    return None


def _are_normals(table: Floats) -> bool:
    """Unit vectors, but for those that a program could not estimate."""
    squares = np.square(table).sum(axis=1)
    is_unit = np.abs(squares - 1) < 0.03
    return bool(is_unit.any() and (is_unit | ~(squares > 0)).all())


def _are_colors(table: Floats) -> bool:
    return _are_bytes(table) or bool(((table >= 0) & (table <= 1)).all() and table.any())


def _are_bytes(table: Floats) -> bool:
    return bool(table.max() > 1 and (table.astype(np.uint8) == table).all())


def _narrowed(column: Floats) -> NDArray[Any]:
    """Whole numbers are labels or counts."""
    whole = column.astype(np.int32)
    return whole if np.array_equal(whole, column) else column
