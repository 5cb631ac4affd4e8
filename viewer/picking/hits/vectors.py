"""A hit's points and directions: tuples that add and scale as vectors."""

import operator
from collections.abc import Callable
from numbers import Real
from typing import Any


def _componentwise(operation: Callable[[float, float], float], reflected: bool = False) -> Any:
    def method(self: "Vector3", other: Any) -> Any:
        if isinstance(other, Real):
            other = (other,) * 3
        elif not isinstance(other, tuple | list):
            return NotImplemented  # An array answers with an array.
        if len(other) != 3:
            raise ValueError(f"a vector goes with one number or three, not with {len(other)}")
        return Vector3(map(operation, other, self) if reflected else map(operation, self, other))

    return method


class Vector3(tuple[float, float, float]):
    """It compares, hashes and prints as a plain tuple does."""

    __slots__ = ()

    __add__ = __radd__ = _componentwise(operator.add)
    __mul__ = __rmul__ = _componentwise(operator.mul)
    __sub__, __rsub__ = _componentwise(operator.sub), _componentwise(operator.sub, reflected=True)
    __truediv__ = _componentwise(operator.truediv)

    def __neg__(self) -> "Vector3":
        return 0 - self

    def __matmul__(self, other: Any) -> Any:
        return sum(self * other) if isinstance(other, tuple | list) else NotImplemented

    __rmatmul__ = __matmul__
