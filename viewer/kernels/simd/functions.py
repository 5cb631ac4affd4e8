"""What SIMD vectors can do beyond their operators.

Each is an intrinsic of one or two machine instructions, whose code is in `lowering`.
"""

from typing import Any

from numpy.typing import DTypeLike

from viewer.kernels.records import Int
from viewer.kernels.simd.types import Scalar, Simd


def make_vector(values: tuple[Any, ...]) -> Any:
    """A vector from a tuple of numbers, of the first one's type."""


def broadcast(value: Scalar, width: int | Simd) -> Any:
    """The value in every lane. The width is a constant, or that of another vector."""


def shuffle(a: Simd, b: Simd, pattern: str) -> Any:
    """The lanes that a string of hexadecimal digits names, counting on from `a` into `b`."""


def permute(vector: Simd, indices: Simd) -> Any:
    """vector[indices], where the indices are a vector too."""


def where(condition: Any, a: Any, b: Any) -> Any:
    """`a if condition else b` without a branch, on vectors or on numbers."""


def minimum(a: Simd | Scalar, b: Simd | Scalar) -> Any:
    """In each lane the lesser, or `b` if either is NaN."""


def maximum(a: Simd | Scalar, b: Simd | Scalar) -> Any:
    """In each lane the greater, or `b` if either is NaN."""


def convert(vector: Simd, dtype: DTypeLike) -> Any:
    """float32 lanes as float64, or the reverse."""


def reinterpret(vector: Simd, dtype: DTypeLike) -> Any:
    """The same bits as another type."""


def bitmask(mask: Simd) -> Any:
    """A comparison's lanes as the low bits of an integer."""


def count_bits(number: Int) -> Any:
    """How many are set."""


def lowest_bit(number: Int) -> Any:
    """Its position."""


def absolute(vector: Simd) -> Any:
    """Of each lane."""


def square_root(vector: Simd) -> Any:
    """Of each lane."""


def fma(a: Simd, b: Simd, c: Simd) -> Any:
    """a * b + c, rounded once."""
