"""Array types, and the checks that turn a caller's values into them."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Triple: TypeAlias = tuple[float, float, float]
Pixel: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[int, int]


def as_triple(value: ArrayLike, name: str) -> Triple:
    """Three finite floats, or a ValueError that names the argument."""
    try:
        x, y, z = map(float, value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be three numbers, not {value!r}") from None
    if not (math.isfinite(x) and math.isfinite(y) and math.isfinite(z)):
        raise ValueError(f"{name} must be finite, not {(x, y, z)}")
    return x, y, z


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be written through."""
    view = array.view()
    view.flags.writeable = False
    return view


def unit(vectors: ArrayLike) -> Floats:
    """Vectors (..., 3) scaled to length 1. A zero vector stays zero."""
    array = np.asarray(vectors, np.float64)
    lengths = np.hypot.reduce(array, axis=-1, keepdims=True)
    return np.divide(array, lengths, out=np.zeros_like(array), where=lengths > 0)
