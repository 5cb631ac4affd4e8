"""A quantity's extremes and distribution over a whole scene."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats
from viewer.scene.fields.catalog import meshes_of
from viewer.scene.fields.coloring import Range
from viewer.scene.fields.scalars import Quantity
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.mesh import Mesh

_SAMPLE_SIZE = 65_536
"""Rows behind the histogram and the default limits. More would change neither by a pixel."""
_TAIL = 0.02
_OUTLIER_SPANS = 2.0
"""An extreme is an outlier when it lies this many spans of the middle 96% beyond them."""
_COUNTED_SPAN = 1 << 16
"""Whole numbers that lie within this span are counted, which is several times quicker than sorting them."""


@dataclass(frozen=True, eq=False)
class Summary:
    minimum: float
    maximum: float
    """Of the finite values; NaN if there are none."""
    sample: Floats
    """Sorted and finite."""
    has_nan: bool
    whole_numbers: tuple[NDArray[Any], ...] = ()
    """Each mesh's values, if all have an integer type or hold nothing but whole numbers."""

    @cached_property
    def classes(self) -> Floats:
        """The distinct whole numbers, in order."""
        if len(self.whole_numbers) == 1:
            values = self.whole_numbers[0]
        else:
            values = np.concatenate([np.empty(0, np.uint8), *self.whole_numbers])
        if values.dtype.kind in "iu" and 0 <= self.minimum <= self.maximum < _COUNTED_SPAN:
            present = np.zeros(int(self.maximum) + 1, bool)
            present[values] = True
            return np.flatnonzero(present).astype(np.float64)
        return _finite(np.unique(values)).astype(np.float64)

    @np.errstate(over="ignore")
    def robust_limits(self, positive: bool = False) -> Range:
        """The extremes, less outliers: Tukey's fences (1977), on the 2nd and 98th percentiles."""
        sample = self.sample[self.sample > 0] if positive else self.sample
        if not len(sample):
            return (1.0, 10.0) if positive else (0.0, 1.0)
        low, high = self.minimum if self.minimum > 0 or not positive else sample[0], self.maximum
        tail = max(round(_TAIL * len(sample)), 1 if len(sample) >= 20 else 0)
        scaled = np.log if positive else np.float64
        inner_low, inner_high = sample[tail], sample[-1 - tail]
        if reach := _OUTLIER_SPANS * (scaled(inner_high) - scaled(inner_low)):
            if scaled(inner_low) - scaled(low) > reach:
                low = sample[scaled(inner_low) - scaled(sample) <= reach][0]
            if scaled(high) - scaled(inner_high) > reach:
                high = sample[scaled(sample) - scaled(inner_high) <= reach][-1]
        if low == high:
            low, high = sorted((low / 2, low * 1.5)) if low else (-1.0, 1.0)
        return float(low), float(high)


def summarize(scene: Hierarchy, quantity: Quantity) -> Summary:
    found = [_drawn_rows(mesh, each) for mesh in meshes_of(scene) if (each := quantity.attribute_of(mesh))]
    columns = [quantity.scalars(values) for values in found if len(values)]
    if not columns:
        return Summary(np.nan, np.nan, np.empty(0), False)
    values = columns[0] if len(columns) == 1 else np.concatenate(columns)
    low, high = values.min(), values.max()
    has_nan = bool(np.isnan(low))
    if not (np.isfinite(low) and np.isfinite(high)):
        values = _finite(values)
        low, high = (values.min(), values.max()) if len(values) else (np.nan, np.nan)
    sample = np.sort(values[_sample_rows(len(values))].astype(np.float64))
    # Many tools write their labels as floats.
    is_whole = values.dtype.kind != "f" or (_all_whole(sample) and _all_whole(values))
    return Summary(float(low), float(high), sample, has_nan, tuple(columns) if is_whole else ())


def summarize_axis(scene: Hierarchy, axis: int, bounds: Floats) -> Summary:
    """From vertices drawn at random among the shown objects. `bounds` is the box around those."""
    counts = [len(shape.vertices) if isinstance(shape, Mesh) else 0 for shape in scene.shapes]
    sizes = np.array([*counts, 0])[scene.shape_ids] * scene.shown
    ends = np.cumsum(sizes)
    rows = _sample_rows(int(sizes.sum()))
    objects = np.searchsorted(ends, rows, "right")
    rows, slots = rows - (ends - sizes)[objects], scene.shape_ids[objects]
    points, order = np.empty((len(rows), 3)), np.argsort(slots, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(slots[order])) + 1) if len(rows) else ():
        mesh: Any = scene.shapes[slots[group[0]]]
        points[group] = mesh.vertices[rows[group]]
    matrix_rows = scene.world_from_object[objects, axis]
    values = _finite(np.einsum("ij,ij->i", points, matrix_rows[:, :3]) + matrix_rows[:, 3])
    low, high = bounds[:, axis].tolist()
    values = values[(values >= low) & (values <= high)]  # Vertices that no face uses lie anywhere.
    return Summary(low, high, np.sort(values if len(values) else _finite(bounds[:, axis])), False)


def _drawn_rows(mesh: Mesh, attribute: Attribute) -> NDArray[Any]:
    """A scanner's missed points have no place, but do have a value."""
    if attribute.domain != "vertex" or np.isfinite(mesh.vertices.sum()):
        return attribute.values
    return attribute.values[np.isfinite(mesh.vertices).all(axis=1)]


def _sample_rows(count: int) -> NDArray[np.int64]:
    """At random, since a stride can fall in step with a scanner's lines."""
    if count <= _SAMPLE_SIZE:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).integers(count, size=_SAMPLE_SIZE))


def _finite(values: NDArray[Any]) -> NDArray[Any]:
    return values[np.isfinite(values)]


def _all_whole(values: NDArray[Any]) -> bool:
    return bool((values == np.rint(values)).all())
