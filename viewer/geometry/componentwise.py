"""Points and normals on a surface, written coordinate by coordinate.

A coordinate is one float or a column of them, so a single hit and a batch get the very same digits.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

Vector: TypeAlias = Sequence[Any]
Matrix: TypeAlias = Sequence[Vector]


def blend(corners: Sequence[Vector], weights: Vector) -> Vector:
    """The weighted mean of up to three corners.

    It is measured from the heaviest corner, which makes it exact at a corner and in any
    coordinate that the corners share.
    """
    u, v, w = (*weights, 0.0, 0.0)[:3]
    first, second, third = (u >= v) & (u >= w), (v > u) & (v >= w), (w > u) & (w > v)
    blended = []
    for a, b, c in zip(*(*corners, corners[0], corners[0])[:3], strict=True):
        base = first * a + second * b + third * c
        blended.append(base + (u * (a - base) + v * (b - base) + w * (c - base)))
    return tuple(blended)


def dot(a: Vector, b: Vector) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def difference(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def face_normal(corners: Sequence[Vector]) -> Vector:
    """Out of the side from which the corners run anticlockwise; not of unit length."""
    a, b, c = corners
    return cross(difference(b, a), difference(c, a))


def world_point(world_from_object: Matrix, point: Vector) -> Vector:
    return tuple([dot(row, point) + row[3] for row in world_from_object[:3]])


def world_normal(world_from_object: Matrix, normal: Vector) -> Vector:
    """A unit normal in the world, which a mirror keeps on the front side. Zero stays zero."""
    x, y, z = world_from_object[:3]
    cofactors = cross(y, z), cross(z, x), cross(x, y)
    turned = [dot(row, normal) for row in cofactors]
    size = abs(turned[0]) + abs(turned[1]) + abs(turned[2])
    turned = [each / (size + (size == 0)) for each in turned]
    length = (dot(turned, turned) + (size == 0)) ** 0.5 * (1 - 2 * (dot(x, cofactors[0]) < 0))
    return tuple([each / length + 0.0 for each in turned])
