"""One number for each row of a field, and the elements whose numbers lie in a range."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, read_only
from viewer.scene.fields.catalog import data_of, width_of
from viewer.scene.fields.coloring import Range
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.topology import ELEMENT_KINDS


class Quantity(Struct, frozen=True):
    """A scalar field, a vector's length or component, or a world coordinate."""

    field: str
    component: int | None = None
    axis: int | None = None

    def attribute_of(self, shape: Shape | None) -> Attribute | None:
        """None where the shape lacks it, as all do a coordinate."""
        attribute = data_of(shape, self.field)
        return attribute if attribute and (self.component or 0) < width_of(attribute) else None

    def scalars(self, values: NDArray[Any]) -> NDArray[Any]:
        """From some rows of an attribute's values."""
        if values.ndim == 1:
            return values.view(np.uint8) if values.dtype == bool else values
        rows = values.reshape(len(values), int(np.prod(values.shape[1:])))
        if self.component is not None or rows.shape[1] == 1:
            return self.scalars(rows[:, self.component or 0])
        return np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))

    def on(self, shape: Shape | None, world_from_object: Floats) -> Attribute | None:
        """The scalars of one object."""
        if self.axis is not None and isinstance(shape, Mesh):
            row = world_from_object[self.axis]
            return Attribute(shape.vertices @ row[:3] + row[3])
        attribute = self.attribute_of(shape)
        return attribute and Attribute(self.scalars(attribute.values), attribute.indices)


def within(values: NDArray[Any], ranges: Iterable[Range]) -> Bools:
    return _overlapping(values, values, ranges)


def elements_reaching(mesh: Mesh, scalars: Attribute, ranges: Iterable[Range], are_labels: bool) -> Bools:
    """For the triangles, then the lines, then the points: whether a hit there can read a value in a range."""
    values, ranges = scalars.values, tuple(ranges)
    if scalars.domain == "face":
        return read_only(within(values, ranges)[scalars.indices])
    masks = []
    for kind in ELEMENT_KINDS:
        rows = mesh.elements(kind)
        if scalars.indices is not None and kind != "triangle":
            masks.append(np.zeros(len(rows), bool))
            continue
        corners = [values[column] for column in (rows if scalars.indices is None else scalars.indices).T]
        if values.dtype.kind == "f" and len(corners) > 1 and not are_labels:
            masks.append(_overlapping(np.minimum.reduce(corners), np.maximum.reduce(corners), ranges))
        else:  # A whole number is the nearest corner's, and never one in between.
            masks.append(np.logical_or.reduce([within(corner, ranges) for corner in corners]))
    return read_only(np.concatenate(masks))


def _overlapping(lows: NDArray[Any], highs: NDArray[Any], ranges: Iterable[Range]) -> Bools:
    found, ranges = np.zeros(lows.shape, bool), tuple(ranges)
    if {-np.inf, np.inf} <= {end for each in ranges for end in each}:
        found |= np.isnan(lows)  # All but one range is meant, and NaN does not lie in that.
    for low, high in ranges:
        # As plain floats, the ends would be rounded to the type of float32 values.
        found |= (highs >= np.float64(low)) & (lows <= np.float64(high))
    return found
