"""The choice of a field to colour by, and of how."""

import math
from dataclasses import dataclass
from typing import TypeAlias

Range: TypeAlias = tuple[float, float]

LABELS = "labels"
"""In place of a colour map: a distinct colour for each whole number."""


@dataclass(frozen=True)
class Coloring:
    field: str
    """The name of some meshes' data; or else "x", "y" or "z" for a world coordinate."""
    colormap: str | None = None
    """A name from the `cmap` library, or "labels". None takes one that suits the values."""
    limits: Range | None = None
    """The values at the map's ends. None takes the values' range, less any outliers."""
    component: int | None = None
    """Of a vector. None is its length."""
    log: bool = False
    hidden: tuple[Range, ...] = ()
    """Closed ranges. A face, line or point that reaches into one is neither drawn nor picked."""

    def __post_init__(self) -> None:
        if not isinstance(self.field, str):
            raise TypeError(f"a field is named by a string, not by {type(self.field).__name__}")
        if self.limits is not None:
            low, high = _as_range(self.limits, "limits")
            if not (low < high and math.isfinite(high - low)):
                raise ValueError(f"limits must be finite, and the lower one first, not {low:g} and {high:g}")
            if self.log and low <= 0:
                raise ValueError("the limits of a log scale must be above 0")
            object.__setattr__(self, "limits", (low, high))
        object.__setattr__(self, "hidden", tuple(_as_range(each, "a hidden range") for each in self.hidden))

    @property
    def hiding(self) -> object:
        """Equal for colourings that hide the same elements."""
        may_be_labels = self.colormap, self.limits is None, self.log
        return (self.field, self.component, self.hidden, may_be_labels) if self.hidden else None


def _as_range(given: Range, role: str) -> Range:
    try:
        low, high = map(float, given)
    except (TypeError, ValueError):
        raise ValueError(f"{role} must be two numbers, not {given!r}") from None
    if not low <= high:
        raise ValueError(f"{role} must be two numbers, the lower one first, not {low:g} and {high:g}")
    return low, high
