"""A colouring with all its defaults settled: what each value looks like."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer.geometry.arrays import Bools, Floats
from viewer.scene.comparison import ComparedPair
from viewer.scene.fields.catalog import width_of
from viewer.scene.fields.coloring import LABELS, Coloring, Range
from viewer.scene.fields.colormaps import (
    DIVERGING,
    NAN_COLOR,
    SEQUENTIAL,
    banded_table,
    label_table,
    map_table,
)
from viewer.scene.fields.labels import MOST_CLASSES, is_discrete, is_label_name
from viewer.scene.fields.scalars import Quantity, within
from viewer.scene.fields.summary import Summary
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.slots import Shape

_FEW_CLASSES = 12
"""Up to this many, integers are labels whatever their name."""
_SIGNED_SHARE = 0.1
"""Values are signed when each side of zero reaches this share of the other."""


@dataclass(frozen=True, eq=False)
class Legend:
    coloring: Coloring
    quantity: Quantity
    summary: Summary
    width: int = 1
    """Of the field."""
    compared: ComparedPair | None = None
    """Where the field is the deviation of a comparison."""
    is_joint_weight: bool = False
    """All joints' weights share the scale from 0 to 1, so that they can be compared."""

    @property
    def tolerance(self) -> float | None:
        return self.compared.tolerance if self.compared and self.classes is None else None

    @property
    def title(self) -> str:
        name, component = self.quantity.field, self.quantity.component
        return name if self.width == 1 else f"|{name}|" if component is None else f"{name}[{component}]"

    @cached_property
    def colormap(self) -> str:
        chosen = self.coloring.colormap
        if chosen == LABELS and self.summary.whole_numbers:
            return LABELS
        if chosen not in (None, LABELS):
            return chosen
        if self.coloring.limits is None and not self.coloring.log and self._looks_like_labels():
            return LABELS
        return DIVERGING if self._is_signed else SEQUENTIAL

    @property
    def classes(self) -> Floats | None:
        """The values that have a colour each, if they are labels."""
        return self.summary.classes if self.colormap == LABELS else None

    @property
    def log(self) -> bool:
        return self.coloring.log and self.classes is None

    @cached_property
    def limits(self) -> Range:
        if self.coloring.limits is not None:
            return self.coloring.limits
        if self.is_joint_weight and not self.coloring.log:
            return 0.0, 1.0
        low, high = self._robust_limits
        reach = max(-low, high, 2 * (self.tolerance or 0))
        return (-reach, reach) if self._is_signed else (low, high)

    @cached_property
    def table(self) -> NDArray[np.uint8]:
        """sRGB (n, 3). A fraction f of the way between the limits takes row floor(f * n), clamped."""
        if self.classes is not None:
            return label_table(len(self.classes))
        if self.tolerance is None:
            return map_table(self.colormap)
        low, high = self.fractions([-self.tolerance, self.tolerance]).tolist()
        return banded_table(self.colormap, low, high)

    @np.errstate(over="ignore", invalid="ignore", divide="ignore")
    def fractions(self, values: ArrayLike) -> Floats:
        """0 at the lower limit and 1 at the upper. On a log scale, 0 and less lie below every limit."""
        values = np.asarray(values, np.float64)
        if self.classes is not None:
            return (self._ranks(values) + 0.5) / len(self.table)
        low, high = self.limits
        if not self.log:
            return (values - low) / (high - low)
        return np.log(np.maximum(values, 0) / low) / np.log(high / low)

    def colors_of(self, values: ArrayLike) -> NDArray[np.uint8]:
        fractions, count = self.fractions(values), len(self.table)
        rows = np.minimum(np.nan_to_num(fractions).clip(0, 1) * count, count - 1).astype(np.intp)
        return np.where(np.isnan(fractions)[..., None], np.array(NAN_COLOR, np.uint8), self.table[rows])

    def is_hidden(self, values: ArrayLike) -> Bools:
        return within(np.asarray(values), self.coloring.hidden)

    @property
    def drawn_key(self) -> Hashable:
        """`drawn_values` stay the same while this does, whatever the limits and the map."""
        return self.quantity, self._origin, None if self.classes is None else self.classes.tobytes()

    @property
    def drawn_limits(self) -> Range:
        """The limits in the terms of `drawn_values`; for a coordinate, in the world's."""
        if self.classes is not None:
            return -0.5, len(self.table) - 0.5
        return self.limits[0] - self._origin, self.limits[1] - self._origin

    def drawn_values(self, shape: Shape | None) -> Attribute | None:
        """float32 for the GPU: (k,), or vectors (k, 2 to 4) whose length is taken after interpolation."""
        if (attribute := self.quantity.attribute_of(shape)) is None:
            return None
        values: NDArray[Any] = attribute.values
        if self.classes is not None:
            values = self._ranks(self.quantity.scalars(values))
        elif self._is_length and 2 <= width_of(attribute) <= 4:
            values = values.reshape(-1, width_of(attribute))
        else:
            values = self.quantity.scalars(values)
            values = values - np.float64(self._origin) if self._origin else values
        with np.errstate(over="ignore"):
            return Attribute(values.astype(np.float32, copy=False), attribute.indices)

    def is_interpolated(self, shape: Shape | None) -> bool:
        """If not, a point of a triangle takes the value of the corner with the largest weight."""
        attribute = self.quantity.attribute_of(shape)
        return self.classes is None and (attribute is None or not is_discrete(self.quantity.field, attribute))

    @property
    def _is_length(self) -> bool:
        return self.width > 1 and self.quantity.component is None

    @cached_property
    def _robust_limits(self) -> Range:
        return self.summary.robust_limits(self.coloring.log)

    @cached_property
    def _origin(self) -> float:
        """Taken from values such as GPS times, whose differences float32 would lose."""
        low, high = self._robust_limits
        if self.log or self._is_length or self.quantity.axis is not None:
            return 0.0
        return low if abs(low) > 100 * (high - low) else 0.0

    @property
    def _is_signed(self) -> bool:
        if self.compared and not self.coloring.log:
            return True
        if self.is_joint_weight:
            return False
        low, high = self.coloring.limits or self._robust_limits
        return self.quantity.axis is None and min(-low, high) > _SIGNED_SHARE * max(-low, high)

    def _looks_like_labels(self) -> bool:
        if not self.summary.whole_numbers or self._is_length or self.is_joint_weight:
            return False
        is_named = is_label_name(self.quantity.field)
        is_integer = self.summary.whole_numbers[0].dtype.kind != "f"
        most = MOST_CLASSES if is_named else _FEW_CLASSES if is_integer else 0
        return len(np.unique(self.summary.sample)) <= most and 0 < len(self.summary.classes) <= most

    def _ranks(self, values: NDArray[Any]) -> NDArray[np.float32]:
        classes = self.summary.classes
        if values.dtype.kind == "u" and values.itemsize <= 2:
            every = np.arange(1 << 8 * values.itemsize)
            return np.searchsorted(classes, every).astype(np.float32)[values]
        return np.where(np.isnan(values), np.nan, np.searchsorted(classes, values)).astype(np.float32)
