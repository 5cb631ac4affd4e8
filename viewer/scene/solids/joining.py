"""Solids that a file splits over several objects, such as one for each face or each material."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol, TypeAlias
from weakref import WeakKeyDictionary, ref

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.geometry.runs import groups_of, starts_of
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.solid import solid_of

MOST_PIECES = 2000
"""Where more of a scene's objects share their transforms, each is taken alone."""
_HASH = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37]).reshape(3, 4)


class PlacedShapes(Protocol):
    """A scene, or a picker's copy of one."""

    @property
    def shapes(self) -> Any: ...
    @property
    def shape_ids(self) -> Any: ...
    @property
    def world_from_object(self) -> Any: ...


class JoinedSolid(NamedTuple):
    objects: Ints
    """They have the same transform."""
    mesh: Mesh
    """Their open surfaces, which close each other."""


_Entry: TypeAlias = tuple[list[ref[Mesh]], Mesh | None]
_known = WeakKeyDictionary[Mesh, _Entry]()
"""By the first piece: all pieces, and what they were last joined into."""


def joined_solids(scene: PlacedShapes, objects: Ints) -> Iterator[JoinedSolid]:
    """Among these objects, each of which has a shape."""
    for together in _in_one_place(scene, objects):
        shapes = {number: scene.shapes[scene.shape_ids[number]] for number in together.tolist()}
        pieces = {number: shape for number, shape in shapes.items() if _has_open_surface(shape)}
        if len(pieces) > 1 and (mesh := _joined(list(pieces.values()))):
            yield JoinedSolid(np.array(list(pieces)), mesh)


def _in_one_place(scene: PlacedShapes, objects: Ints) -> list[Ints]:
    matrices = scene.world_from_object[objects, :3]
    _, places, counts = np.unique(
        (matrices * _HASH).sum(axis=(1, 2)), return_inverse=True, return_counts=True
    )
    if len(shared := np.flatnonzero(counts[places] > 1)) > MOST_PIECES:
        return []
    groups = [shared[rows] for _, rows in groups_of(places[shared])]
    return [objects[rows[(matrices[rows] == matrices[rows[0]]).all(axis=(1, 2))]] for rows in groups]


def _has_open_surface(shape: object) -> bool:
    return isinstance(shape, Mesh) and len(shape.triangles) > 0 and len(solid_of(shape).open_triangles) > 0


def _joined(pieces: list[Mesh]) -> Mesh | None:
    """None if together they enclose nothing."""
    given, entry = [ref(each) for each in pieces], _known.get(pieces[0])
    if entry is None or entry[0] != given:
        starts = starts_of(np.array([len(each.vertices) for each in pieces]))
        rows = [solid_of(each).open_triangles + start for each, start in zip(pieces, starts, strict=True)]
        whole = Mesh(np.concatenate([each.vertices for each in pieces]), np.concatenate(rows), copy=False)
        entry = _known[pieces[0]] = given, whole if len(solid_of(whole).triangles) else None
    return entry[1]
