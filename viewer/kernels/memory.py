"""Memory by its address.

One kernel call reaches the arrays of thousands of meshes through tables of addresses. Whoever
makes such a table keeps the arrays alive for as long as it is used. The functions with no body are intrinsics
for kernels, whose code is in `lowering`.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from viewer.kernels.records import Address, Int
from viewer.kernels.simd.types import Simd

CACHE_LINE = 64
_word_at, _DATA_OFFSET = ctypes.c_ssize_t.from_address, object.__basicsize__
"""numpy's C interface fixes that an array's first field is the pointer to its data."""


def address_of(array: NDArray[Any]) -> int:
    # `array.ctypes.data` takes six times as long, which shows with thousands of meshes.
    return _word_at(id(array) + _DATA_OFFSET).value


def aligned(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """An empty array that starts on a cache line."""
    size = count * np.dtype(dtype).itemsize
    spare = np.empty(size + CACHE_LINE, np.uint8)
    return np.ndarray(count, dtype, spare, -address_of(spare) % CACHE_LINE)


def pointer(address: Address, dtype: DTypeLike) -> Any:
    """Numbers at an address, to index like a flat array."""


def record(address: Address, dtype: DTypeLike, row: Int) -> Any:
    """One row of the table of records at an address."""


def flat_record(address: Address, dtype: DTypeLike, row: Int) -> Any:
    """As `record`, but its arrays are plain pointers, which compile and run sooner."""


def load(numbers: Any, index: Int, width: int | Simd) -> Any:
    """numbers[index : index + width] as a vector, from a pointer or a flattened array."""


def store(numbers: Any, index: Int, vector: Simd) -> None:
    """The reverse of `load`."""


def prefetch(address: Address) -> None:
    """Start to bring a cache line near. Any address is harmless."""


def reserve(counter: Any, amount: Int) -> Any:
    """Add to an int64 that several threads share, and return what it held."""
