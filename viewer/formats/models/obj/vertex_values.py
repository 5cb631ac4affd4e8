"""What an OBJ file gives for its vertices besides their positions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.assembly.faces import unit_colors
from viewer.formats.models.obj.statements import Statements, Vectors
from viewer.geometry.arrays import Floats
from viewer.scene.shapes.attributes import Attribute, value_attributes


def colors_and_values(
    found: Statements, notices: list[str]
) -> tuple[NDArray[Any] | None, dict[str, Attribute]]:
    colors: NDArray[Any] | None = None
    values: dict[str, NDArray[Any]] = {}
    if (found.weights.values != 1).any():
        values["w"] = _by_vertex(found, found.weights)[:, 0]
    if len(found.colors.values):
        colors = _by_vertex(found, found.colors._replace(values=unit_colors(found.colors.values)))
    elif len(found.polypaint.lines) and (painted := _polypaint(found, notices)) is not None:
        colors = painted[:, 1:]
        if np.ptp(painted[:, 0]):
            values["mask"] = painted[:, 0]
    return colors, value_attributes(values)


def _by_vertex(found: Statements, given: Vectors) -> Floats:
    """NaN for the vertices that have none."""
    if len(given.values) == len(found.vertices.values):
        return given.values
    rows = np.full((len(found.vertices.values), given.values.shape[1]), np.nan)
    rows[np.searchsorted(found.vertices.offsets, given.offsets)] = given.values
    return rows


def _polypaint(found: Statements, notices: list[str]) -> NDArray[np.uint8] | None:
    count = len(found.vertices.values)
    try:
        return np.frombuffer(bytes.fromhex(b"".join(found.polypaint.lines).decode()), np.uint8).reshape(
            count, 4
        )
    except ValueError:
        notices.append(
            f"The #MRGB colours were skipped: they are not one for each of the {count:,} vertices."
        )
        return None
