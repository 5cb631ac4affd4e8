"""Array types, and the checks that turn a caller's values into them."""

import math
from collections.abc import Iterator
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
        given: Any = value.tolist() if isinstance(value, np.ndarray) else value
        x, y, z = map(float, [] if isinstance(given, str) else given)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be three numbers, not {value!r}") from None
    if not (math.isfinite(x) and math.isfinite(y) and math.isfinite(z)):
        raise ValueError(f"{name} must be finite, not {(x, y, z)}")
    return x, y, z


def as_vectors(value: ArrayLike, name: str, width: int = 3, finite: bool = False) -> Floats:
    """Floats (..., width), or a ValueError that names the argument. float32 stays float32."""
    try:
        array = np.asarray(value)
        if array.dtype != np.float32:
            array = array.astype(
                np.float64, casting="unsafe" if array.dtype == object else "safe", copy=False
            )
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of numbers, of shape (n, {width})") from None
    if array.shape == (0,):
        array = array.reshape(0, width)
    if array.shape[-1:] != (width,):
        raise ValueError(f"{name} must have shape (n, {width}), not {array.shape}")
    if finite and not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be written through."""
    view = array.view()
    view.setflags(write=False)
    return view


def unit(vectors: ArrayLike) -> Floats:
    """Vectors (..., 3) scaled to length 1. A zero vector stays zero."""
    array = np.asarray(vectors, np.float64)
    lengths = np.hypot.reduce(array, axis=-1, keepdims=True)
    return np.divide(array, lengths, out=np.zeros_like(array), where=lengths > 0)


def in_blocks(count: int, size: int = 8192) -> Iterator[slice]:
    """For work on many matrices. Small temporaries stay in the cache, and need no new pages of memory."""
    return (slice(start, start + size) for start in range(0, count, size))
