"""The named numbers that a file gives for its vertices and faces, into a mesh's attributes."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Ints
from viewer.scene.shapes.attributes import Attribute, is_data

Values: TypeAlias = Mapping[str, NDArray[Any]]
"""Arrays (n,) or (n, k), under the file's names and in its types."""


def value_attributes(
    of_vertices: Values, of_faces: Values | None = None, face_rows: Ints | None = None
) -> dict[str, Attribute]:
    """For a Mesh's `attributes`. `face_rows` has the row of `of_faces` for each triangle, line and point.

    A name that shading uses, or that vertices and faces share, is told apart as in "quality (face)".
    """
    attributes = {
        name if is_data(name) else f"{name} (vertex)": Attribute(values)
        for name, values in of_vertices.items()
    }
    for name, values in (of_faces or {}).items():
        is_free = is_data(name) and name not in attributes
        attributes[name if is_free else f"{name} (face)"] = Attribute(values, face_rows)
    return attributes


def joined_values(blocks: Sequence[Values], sizes: Sequence[int]) -> dict[str, NDArray[Any]]:
    """The rows of several blocks end to end. What a block lacks is NaN, which makes that array floats."""
    if len(blocks) == 1:
        return dict(blocks[0])
    joined = {}
    for name in dict.fromkeys(name for block in blocks for name in block):
        given = [block[name] for block in blocks if name in block]
        shapes = {values.shape[1:] for values in given}
        if len(given) == len(blocks) and len(shapes) == 1:
            joined[name] = np.concatenate(given)
            continue
        kind = np.result_type(np.float32, *{values.dtype for values in given})
        joined[name] = np.full((sum(sizes), *max(shapes)), np.nan, kind)
        table, start = joined[name].reshape(sum(sizes), -1), 0
        for block, size in zip(blocks, sizes, strict=True):
            if name in block and size:
                rows = block[name].reshape(size, -1)
                table[start : start + size, : rows.shape[1]] = rows
            start += size
    return joined
