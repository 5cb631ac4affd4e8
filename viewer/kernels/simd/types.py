"""The names of SIMD vectors in annotations. Such values exist only within compiled code."""

from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

Scalar: TypeAlias = float | np.number[Any]


class Simd:
    """Operators work lane by lane, and a number beside a vector stands for itself in every lane."""

    if TYPE_CHECKING:

        def __add__(self, other: "Self | Scalar") -> Self: ...
        def __radd__(self, other: "Self | Scalar") -> Self: ...
        def __sub__(self, other: "Self | Scalar") -> Self: ...
        def __rsub__(self, other: "Self | Scalar") -> Self: ...
        def __mul__(self, other: "Self | Scalar") -> Self: ...
        def __rmul__(self, other: "Self | Scalar") -> Self: ...
        def __truediv__(self, other: "Self | Scalar") -> Self: ...
        def __rtruediv__(self, other: "Self | Scalar") -> Self: ...
        def __rrshift__(self, other: "Self | Scalar") -> Self: ...
        def __and__(self, other: "Self | Scalar") -> Self: ...
        def __or__(self, other: "Self | Scalar") -> Self: ...
        def __lt__(self, other: "Self | Scalar") -> "Mask": ...
        def __le__(self, other: "Self | Scalar") -> "Mask": ...
        def __gt__(self, other: "Self | Scalar") -> "Mask": ...
        def __ge__(self, other: "Self | Scalar") -> "Mask": ...
        def __neg__(self) -> Self: ...
        def __getitem__(self, lane: Any) -> Any: ...


class Mask(Simd):
    """The result of a comparison."""


class Vec3(Simd):
    """A point or a direction: x, y, z and 0, in float64."""


class Float64x4(Simd):
    """One number for each triangle of a leaf."""


class Float64x8(Simd):
    """One number for each ray of a packet, or for each slot of a node."""


class Float32x8(Simd):
    pass


class Int32x8(Simd):
    pass


class PerRay(Simd):
    """One float64 for each ray of a packet, or for a ray alone."""


Vec3x4: TypeAlias = tuple[Float64x4, Float64x4, Float64x4]
"""x, y and z of one corner of four triangles."""
Vec3x8: TypeAlias = tuple[Float64x8, Float64x8, Float64x8]
"""x, y and z for eight rays."""
Vec3PerRay: TypeAlias = tuple[PerRay, PerRay, PerRay]
Triple: TypeAlias = tuple[float, float, float]
