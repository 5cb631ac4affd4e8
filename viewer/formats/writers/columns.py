"""A mesh's values as columns of single numbers, for formats that have no vectors."""

import re
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from viewer.scene.shapes.mesh import Mesh

Columns = dict[str, NDArray[Any]]


def vertex_columns(mesh: Mesh) -> Columns:
    columns = dict(zip("xyz", mesh.vertices.T, strict=True))
    for attribute, names in (
        (mesh.normals, "nx ny nz"),
        (mesh.colors, "red green blue alpha"),
        (mesh.uvs, "s t"),
    ):
        if attribute and attribute.domain == "vertex":
            columns |= dict(zip(names.split(), attribute.values.T, strict=True))
    return with_values(columns, mesh.vertex_data)


def face_values(mesh: Mesh) -> Columns:
    """A row for each triangle."""
    by_face = {name: mesh.attributes[name].indices for name in mesh.face_data}
    count = len(mesh.triangles)
    return {name: mesh.face_data[name][rows[:count]] for name, rows in by_face.items() if rows is not None}


def face_colors(mesh: Mesh) -> NDArray[Any] | None:
    colors = mesh.colors
    return None if colors is None or colors.indices is None else colors.values[colors.indices[:, 0]]


def with_values(columns: Columns, values: Mapping[str, NDArray[Any]]) -> Columns:
    """Each name becomes one word that is not yet taken, and a vector `v` becomes `v_0`, `v_1` and so on."""
    columns = dict(columns)
    for name, array in values.items():
        word = re.sub(r"[^\w.:()\[\]/%+-]+", "_", name).lstrip("+-") or "value"
        parts = (
            {word: array} if array.ndim == 1 else {f"{word}_{at}": each for at, each in enumerate(array.T)}
        )
        for heading, column in parts.items():
            while heading in columns:
                heading += "_value"
            columns[heading] = column
    return columns
