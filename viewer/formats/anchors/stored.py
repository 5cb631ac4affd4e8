"""Anchors, landmarks and measurements as files store them."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from viewer.formats.common.documents import Record
from viewer.geometry.arrays import Triple
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.annotations.parts import Parts, has_namesakes
from viewer.scene.annotations.retying import ties_in
from viewer.scene.annotations.types import UNKNOWN_POSITION, Anchor, MeasurementKind, OperandKind, Witness
from viewer.scene.annotations.witness import has_loose_elements, has_separate_pieces, witness_of
from viewer.scene.scene import Scene
from viewer.scene.section import MAX_SECTIONS
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ElementKind

Index = Annotated[int, Meta(ge=0)]
Row = tuple[float, float, float, float]
CORNERS: dict[ElementKind, int] = {"triangle": 3, "line": 2, "point": 1}
_WEIGHT_SLACK = 0.02
"""Weights typed with two decimals still count as adding up to 1."""


class StoredAnchor(Record, kw_only=True):
    """A place on an object, or in the world. With neither, it is not placed yet."""

    position: Triple | None = None
    object: str | None = None
    triangle: Index | None = None
    line: Index | None = None
    point: Index | None = None
    barycentric: tuple[float, ...] | None = None
    local_point: Triple | None = None
    cap: bool = False
    offset: Triple | None = None
    topology: str | None = None
    surface: Index | None = None
    detached: bool = False
    ambiguous: bool = False

    def __post_init__(self) -> None:
        given = [key for key in (*CORNERS, "local_point") if getattr(self, key) is not None]
        if len(given) > 1:
            raise ValueError(f"`{given[0]}` and `{given[1]}` cannot both be given")
        if self.object is not None and not given and self.position is None:
            raise ValueError("a place on an object needs `triangle` and `barycentric`, or a `position`")
        if self.kind in ("triangle", "line"):
            weights, count = self.barycentric or (), CORNERS[self.kind]
            if (
                len(weights) != count
                or abs(sum(weights) - 1) > _WEIGHT_SLACK
                or min(weights) < -_WEIGHT_SLACK
            ):
                raise ValueError(f"`barycentric` must be {count} weights from 0 to 1 that add up to 1")

    @property
    def kind(self) -> ElementKind | None:
        return next((kind for kind in CORNERS if getattr(self, kind) is not None), None)

    @property
    def is_tied(self) -> bool:
        return self.kind is not None or self.local_point is not None

    @property
    def needs_version_2(self) -> bool:
        return (
            self.cap
            or self.offset is not None
            or self.surface is not None
            or (self.detached and self.is_tied)
        )


class StoredLandmark(StoredAnchor):
    """A landmark."""

    name: str


class StoredOperand(Record):
    """What one of a measurement's points stands for."""

    kind: OperandKind = "point"
    runs: tuple[tuple[Index, Index], ...] = ()
    digest: str = ""
    planes: Annotated[tuple[Row, ...], Meta(max_length=MAX_SECTIONS)] = ()
    levels_up: Index = 0


class StoredMeasurement(Record):
    """A measurement. Its values are computed anew from its points."""

    kind: MeasurementKind
    points: tuple[StoredAnchor, ...]
    name: str = ""
    operands: tuple[StoredOperand, ...] = ()
    semilandmarks: Annotated[int, Meta(ge=0, le=10_000)] = 0

    def __post_init__(self) -> None:
        if not all(entry.is_tied or entry.position for entry in self.points):
            raise ValueError("each of `points` needs a `position` or a place on an object")
        if self.semilandmarks == 1:
            raise ValueError("`semilandmarks` must be 2 or more")
        if len(self.operands) not in (0, len(self.points)):
            raise ValueError("`operands` must hold one entry for each of `points`")

    @property
    def needs_version_2(self) -> bool:
        is_new = bool(self.name or self.operands) or self.kind in (
            "size",
            "between",
            "path",
            "curve",
            "closed_curve",
        )
        return is_new or any(point.needs_version_2 for point in self.points)


class StoredSurface(Record):
    """How a mesh lay at saving: its transform to the world, its box and a few of its vertices."""

    matrix: tuple[Row, Row, Row]
    box: tuple[Triple, Triple]
    sample: Annotated[tuple[Triple, ...], Meta(min_length=1, max_length=64)]


class StoredPart(Record):
    """How an object lay at saving, by which it is told from its namesakes or found under a new name."""

    path: str
    box: tuple[Triple, Triple] | None = None
    vertices: Index = 0
    group: bool = False
    frames: tuple[tuple[Row, Row, Row], tuple[Row, Row, Row]] | None = None


def stored_parts(parts: Parts, numbers: Iterable[int]) -> list[StoredPart]:
    return [
        StoredPart(
            parts.paths[number],
            parts.boxes[number].tolist() if np.isfinite(parts.boxes[number]).all() else None,
            int(parts.vertex_counts[number]),
            bool(parts.is_group[number]),
        )
        for number in numbers
    ]


def parts_from(stored: Sequence[StoredPart], scale: float = 1.0) -> Parts:
    return Parts(
        [part.path for part in stored],
        np.array([part.box or np.full((2, 3), np.nan) for part in stored]).reshape(-1, 2, 3) * scale,
        np.array([min(part.vertices, 2**62) for part in stored], np.int64),
        np.array([part.group for part in stored], bool),
        np.ones(len(stored), bool),
    )


class AnchorWriter:
    """Turns anchors into stored ones, and gathers the evidence by which they find a changed model.

    Ask for `surfaces` and `parts` last. Version 1 has no room for them, and plain meshes do without:
    they are written only for others, unless `evidence` says always or never.
    """

    def __init__(self, scene: Scene, evidence: bool | None = None) -> None:
        self._scene, self._evidence, self._tie_of = scene, evidence, ties_in(scene)
        self._witnesses: dict[Witness, int] = {}
        self._objects: dict[int, int | None] = {}

    def landmarks(self) -> tuple[StoredLandmark, ...]:
        return tuple(StoredLandmark(mark.name, **self.fields(mark.anchor)) for mark in self._scene.landmarks)

    def measurements(self) -> tuple[StoredMeasurement, ...]:
        return tuple(
            StoredMeasurement(
                each.kind,
                tuple(StoredAnchor(**self.fields(anchor)) for anchor in each.anchors),
                each.name,
                tuple(
                    StoredOperand(what.kind, what.runs, what.digest, what.planes, what.levels_up)
                    for what in each.operands
                ),
                each.semilandmarks,
            )
            for each in self._scene.measurements
        )

    def surfaces(self) -> tuple[StoredSurface, ...]:
        return tuple(StoredSurface(each.matrix, each.box, each.sample) for each in self._witnesses)

    def parts(self, others: Sequence[int] = ()) -> tuple[StoredPart, ...]:
        """Of the anchors' objects, and of `others` that the file names."""
        numbers = [*others] + [number for number, surface in self._objects.items() if surface is not None]
        numbers += [
            number for number in self._objects if has_namesakes(self._scene, self._scene.paths[number])
        ]
        if not numbers or len(self._scene) == 1 or self._evidence is False:
            return ()
        parts = Parts.of(self._scene)
        return tuple(stored_parts(parts, parts.with_look_alikes(numbers, self._scene.names)))

    def fields(self, anchor: Anchor | None) -> dict[str, Any]:
        if anchor is None:
            return {}
        fields: dict[str, Any] = {"position": tuple(map(float, position_of(self._scene, anchor)))}
        tie = None if anchor.object_id is None and self._evidence is False else self._tie_of(anchor)
        if anchor.object_id is None:
            fields["detached"] = anchor.detached
        if tie is None:
            return fields
        if anchor.object_id is not None:
            fields["surface"] = self.surface_of(anchor.object_id)
        else:
            fields |= {"surface": self._index_of(tie.witness), "ambiguous": not tie.may_follow}
        if tie.anchor.position == UNKNOWN_POSITION:
            fields["position"] = None
        place, weights = tie.anchor, tuple(map(float, tie.anchor.weights))
        fields |= {"object": tie.path, "offset": tie.gap if any(tie.gap) else None}
        if place.kind in ("sphere", "cap"):
            cap = {"cap": True, "topology": tie.topology} if place.kind == "cap" else {}
            return fields | {"local_point": weights} | cap
        fields |= {place.kind: int(place.element or 0), "topology": tie.topology}
        return fields | {"barycentric": None if place.kind == "point" else weights}

    def surface_of(self, number: int) -> int | None:
        """The index among `surfaces` of an object's mesh, if it needs one."""
        if number not in self._objects:
            mesh, wanted = self._scene.shape_of(number), self._evidence
            if wanted is None and isinstance(mesh, Mesh):
                wanted = has_loose_elements(mesh) or has_separate_pieces(mesh.triangles)
            matrix = self._scene.world_from_object[number]
            witness = witness_of(mesh, matrix) if wanted and isinstance(mesh, Mesh) else None
            self._objects[number] = self._index_of(witness)
        return self._objects[number]

    def _index_of(self, witness: Witness | None) -> int | None:
        return None if witness is None else self._witnesses.setdefault(witness, len(self._witnesses))


def stored_landmarks(scene: Scene) -> tuple[StoredLandmark, ...]:
    return AnchorWriter(scene, evidence=False).landmarks()
