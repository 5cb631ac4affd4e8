"""One mesh into the objects that its file names, at a cost that stays linear however many there are."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.limits import check_objects
from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.geometry.runs import starts_of
from viewer.progress import report
from viewer.scene.scene import Scene
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS, Labels, Topology

# A table over each part's range of rows beats sorting while it is at most this many times the indices.
_TABLE_SLACK = 8


def add_parts(scene: Scene, whole: Mesh, names: list[str], owners: Sequence[Ints]) -> None:
    """Add an object for each name. `owners` gives the name of each triangle, each line and each point.

    Every name owns something. The parts keep the whole's vertex and face numbers.
    """
    check_objects(len(names))
    scene.add_many([whole] if len(names) == 1 else split_mesh(whole, owners, len(names)), names)


def split_mesh(whole: Mesh, owners: Sequence[Ints], count: int) -> list[Mesh]:
    """`owners` gives the part of each triangle, each line and each point. Every part owns something."""
    orders: list[Ints] = [np.argsort(owner, kind="stable").astype(np.int32) for owner in owners]
    sizes: list[Ints] = [np.bincount(owner, minlength=count) for owner in owners]
    elements = [
        whole.elements(kind).take(order, axis=0) for kind, order in zip(ELEMENT_KINDS, orders, strict=True)
    ]
    kept, kept_sizes, (triangles, lines, points) = _compacted(elements, sizes)
    vertices = whole.vertices.take(kept, axis=0)
    topologies: dict[str, Any] = {
        "vertex_numbers": _pieces(kept, kept_sizes),
        "triangles": _pieces(triangles, sizes[0]),
        "lines": _pieces(lines, sizes[1]),
        "points": _pieces(points[:, 0], sizes[2]),
        **_labels_and_materials(whole, orders, sizes),
    }
    materials = topologies.pop("materials", [()] * count)
    tables: list[dict[str, Attribute]] = [{} for _ in range(count)]
    for name, attribute in whole.attributes.items():
        for table, piece in zip(
            tables, _split_attribute(whole, attribute, kept, kept_sizes, orders, sizes), strict=True
        ):
            if piece:
                table[name] = piece
    positions, boxes = _pieces(vertices, kept_sizes), read_only(_boxes(vertices, kept_sizes))
    parts: list[Mesh] = []
    for row, values in enumerate(zip(*topologies.values(), strict=True)):
        if row % 4096 == 0:
            report("Making objects", row / count)
        topology = Topology(
            **dict(zip(topologies, values, strict=True)), group_names=whole.topology.group_names
        )
        parts.append(
            Mesh.unchecked(
                positions[row], topology, tables[row], materials[row], whole.linear_colors, boxes[row]
            )
        )
    return parts


def _split_attribute(
    whole: Mesh, attribute: Attribute, kept: Ints, kept_sizes: Ints, orders: list[Ints], sizes: list[Ints]
) -> list[Attribute | None]:
    if attribute.indices is None:
        return _attributes(attribute.values.take(kept, axis=0), kept_sizes, [None] * len(kept_sizes))
    if attribute.domain == "corner":
        rows, row_sizes, (corners,) = _compacted([attribute.indices.take(orders[0], axis=0)], sizes[:1])
        return _attributes(attribute.values.take(rows, axis=0), row_sizes, _pieces(corners, sizes[0]))
    by_kind = [
        attribute.indices.take(whole.first_element(kind) + order)[:, None]
        for kind, order in zip(ELEMENT_KINDS, orders, strict=True)
    ]
    rows, row_sizes, local = _compacted(by_kind, sizes)
    of_parts = zip(*(_pieces(each[:, 0], size) for each, size in zip(local, sizes, strict=True)), strict=True)
    indices = [read_only(np.concatenate(kinds)) for kinds in of_parts]
    return _attributes(attribute.values.take(rows, axis=0), row_sizes, indices)


def _labels_and_materials(whole: Mesh, orders: list[Ints], sizes: list[Ints]) -> dict[str, Any]:
    labels = [whole.labels(kind) for kind in ELEMENT_KINDS]
    fields: dict[str, Any] = {}
    materials: list[Sequence[Ints | None]] = [[None] * len(sizes[0])] * 3
    if whole.materials:
        chosen = [
            np.zeros(len(order), np.int32) if label.materials is None else label.materials.take(order)
            for label, order in zip(labels, orders, strict=True)
        ]
        # Counted from 1, so that "no material" is a row like any other.
        kept, kept_sizes, local = _compacted([column[:, None] + 1 for column in chosen], sizes)
        has_none = (kept[starts_of(kept_sizes)] == 0).astype(np.int32)
        fields["materials"] = [
            tuple(whole.materials[row - 1] for row in rows.tolist() if row)
            for rows in _pieces(kept, kept_sizes)
        ]
        materials = [
            _pieces(rows[:, 0] - np.repeat(has_none, size), size)
            for rows, size in zip(local, sizes, strict=True)
        ]
    for kind, label, order, size, columns in zip(
        ELEMENT_KINDS, labels, orders, sizes, materials, strict=True
    ):
        if len(order):
            faces = order if label.faces is None else label.faces.take(order)
            blank = [None] * len(size)
            groups = blank if label.groups is None else _pieces(label.groups.take(order), size)
            fields[f"{kind}_labels"] = list(map(Labels, _pieces(faces, size), columns, blank, groups))
    return fields


def _compacted(tables: list[Ints], sizes: list[Ints]) -> tuple[Ints, Ints, list[Ints]]:
    """For tables of rows (m, k), sorted by part: the rows that each part uses, end to end and in rising
    order; how many each part uses; and the tables, counted within their part's rows."""
    lengths = [size * table.shape[1] for table, size in zip(tables, sizes, strict=True)]
    lows, highs = np.full(len(sizes[0]), 2**31), np.full(len(sizes[0]), -1)
    for table, length in zip(tables, lengths, strict=True):
        present = length > 0
        for limits, pick in ((lows, np.minimum), (highs, np.maximum)):
            limits[present] = pick(limits[present], pick.reduceat(table.ravel(), starts_of(length)[present]))
    # Shifted so that each part's range follows the last one's, a row and its part make one key.
    spans = np.maximum(highs - lows + 1, 0)
    shifts = starts_of(spans) - lows
    keys = np.concatenate([table.ravel() for table in tables]) + np.repeat(
        np.tile(shifts, len(tables)), np.concatenate(lengths)
    )
    if spans.sum() <= _TABLE_SLACK * len(keys):
        used = np.zeros(spans.sum(), bool)
        used[keys] = True
        distinct, ranks = np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1).take(keys)
    else:
        distinct, ranks = np.unique(keys, return_inverse=True)
    kept_sizes = np.diff(np.searchsorted(distinct, np.cumsum(spans)), prepend=0)
    firsts = starts_of(kept_sizes).astype(np.int32)
    pieces = np.split(
        ranks.astype(np.int32, copy=False), np.cumsum([table.size for table in tables[:-1]], dtype=int)
    )
    local = [
        (piece - np.repeat(firsts, length)).reshape(table.shape)
        for piece, length, table in zip(pieces, lengths, tables, strict=True)
    ]
    return (distinct - np.repeat(shifts, kept_sizes)).astype(np.int32), kept_sizes, local


def _attributes(values: Floats, sizes: Ints, corners: Sequence[Ints | None]) -> list[Attribute | None]:
    """None for a part to which the file gives no value."""
    given = np.diff(
        np.cumsum(np.append(0, ~np.isnan(values if values.ndim == 1 else values[:, 0])))[np.cumsum(sizes)],
        prepend=0,
    )
    rows = zip(given.tolist(), _pieces(values, sizes), corners, strict=True)
    return [Attribute(piece, corner) if count else None for count, piece, corner in rows]


def _boxes(vertices: Floats, sizes: Ints) -> Floats:
    if not np.isfinite(vertices).all():
        vertices = np.where(np.isfinite(vertices).all(axis=1, keepdims=True), vertices, np.nan)
    limits = [pick.reduceat(vertices, starts_of(sizes)) for pick in (np.fmin, np.fmax)]
    return np.stack(limits, axis=1, dtype=np.float64)


def _pieces(array: NDArray[Any], sizes: Ints) -> list[NDArray[Any]]:
    array = read_only(array)
    if len(array) == 0:
        return [array] * len(sizes)
    return [array[start:stop] for start, stop in pairwise([0, *np.cumsum(sizes).tolist()])]
