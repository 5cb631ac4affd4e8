"""The new row of every element of a mesh that was written again, for selections and hidden faces."""

from typing import Literal, TypeAlias

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.bounds import transform_boxes
from viewer.geometry.transforms import transform_points
from viewer.scene.annotations.anchoring import tolerance_of
from viewer.scene.annotations.parts import same_boxes
from viewer.scene.annotations.witness import SampleComparison, witness_of
from viewer.scene.shapes.comparing import same_topology
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ElementKind

RowKind: TypeAlias = ElementKind | Literal["vertex"]

_DIRECTION = np.sqrt([2, 3, 5]) / np.sqrt(10)
"""To sort along. No two points of a grid lie level in it."""
_NEIGHBOURS_TRIED = 4


def keeps_rows(old: Mesh | None, new: Mesh | None) -> bool:
    """Whether both have the very same vertices and elements, wherever they are placed."""
    if old is None or new is None:
        return False
    return old is new or (
        np.array_equal(old.vertices, new.vertices, equal_nan=True) and same_topology(old, new)
    )


def new_rows(old: Mesh, new: Mesh, kind: RowKind, old_matrix: Floats, new_matrix: Floats) -> Ints:
    """The element that lies in each one's place; or else its own row, if the order has held; or else -1."""
    own_rows = np.arange(len(old.vertices if kind == "vertex" else old.elements(kind)))
    if keeps_rows(old, new):
        return own_rows
    was, now = centres_of(old, kind), centres_of(new, kind)
    if not (len(was) and len(now)):
        return np.full(len(was), -1)
    keeps_order = False
    if same_topology(old, new):
        comparison, ends = SampleComparison(witness_of(old, old_matrix), new), np.nan_to_num([was[0], now[0]])
        if not same_boxes(old.bounds, new.bounds) and comparison.is_affine(*ends):
            return own_rows
        keeps_order = comparison.keeps_order(*ends)
    reach = 2 * float(tolerance_of(transform_boxes(new_matrix[None], new.bounds[None])[0]))
    was, now = transform_points(old_matrix, was), transform_points(new_matrix, now)
    rows = _coinciding(was, now, reach)
    if keeps_order:
        # Of elements that coincide, each keeps its own.
        return np.where((rows < 0) | (np.abs(was - now).max(axis=1) <= reach), own_rows, rows)
    return rows


def centres_of(mesh: Mesh, kind: RowKind) -> Floats:
    if kind == "vertex":
        return np.asarray(mesh.vertices, np.float64)
    columns = mesh.elements(kind).T
    corners = (mesh.vertices.take(column, axis=0) for column in columns)
    return sum(corners, np.zeros((columns.shape[1], 3))) / len(columns)


def _coinciding(points: Floats, others: Floats, reach: float) -> Ints:
    """A sort-merge join: the row of the nearest of the others within reach of each point, or -1."""
    keys = others @ _DIRECTION
    order = np.argsort(keys)
    places = np.searchsorted(keys[order], points @ _DIRECTION)
    rows, least = np.full(len(points), -1), np.full(len(points), reach)
    for step in range(-_NEIGHBOURS_TRIED, _NEIGHBOURS_TRIED):
        tried = order.take(places + step, mode="clip")
        gaps = np.abs(others[tried] - points).max(axis=1)
        nearer = gaps < least
        rows[nearer], least[nearer] = tried[nearer], gaps[nearer]
    return rows
