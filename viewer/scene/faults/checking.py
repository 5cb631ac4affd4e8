"""The faults of a scene, by its files' numbers."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from viewer import progress
from viewer.geometry.arrays import Ints
from viewer.geometry.runs import distinct
from viewer.scene.conversion import as_scene
from viewer.scene.faults.faces import first_rows_among, meshes_of
from viewer.scene.faults.finding import faults_of
from viewer.scene.faults.kinds import FAULT_KINDS
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.shapes.mesh import Mesh


@dataclass(frozen=True)
class ObjectFaults:
    """Each list holds the file's face numbers, in order."""

    path: str
    object_id: int
    primitive: int | None
    """Where the file counts faces within each primitive, as glTF does, each has an entry of its own."""
    open: list[int]
    flipped: list[int]
    duplicate: list[int]
    non_manifold: list[int]
    degenerate: list[int]
    flipped_uv: list[int]
    collapsed_uv: list[int]

    @property
    def counts(self) -> dict[str, int]:
        return {kind: len(getattr(self, kind)) for kind in FAULT_KINDS}


@dataclass(frozen=True)
class Faults:
    objects: list[ObjectFaults] = field(repr=False)
    """Every object that has triangles, sound or not."""
    counts: dict[str, int]
    """The faces of each kind, in all objects together."""

    def to_json(self) -> str:
        return json.dumps({"objects": [vars(each) for each in self.objects], "counts": self.counts})


def check(whole: Any) -> Faults:
    """Of a scene, of an object with its children, or of a mesh. What is hidden counts too."""
    if isinstance(whole, SceneObject):
        scene, objects = whole.scene, whole.scene.with_descendants([whole.id])
    else:
        scene, objects = as_scene(whole), None
    numbered: dict[Mesh, list[tuple[int | None, dict[str, list[int]]]]] = {}
    entries, meshes = [], meshes_of(scene, objects)
    for done, (number, mesh) in enumerate(meshes.items()):
        if mesh not in numbered:
            progress.report("Checking", done / len(meshes))
            numbered[mesh] = list(_by_primitive(mesh))
        entries += [
            ObjectFaults(scene.paths[number], number, each, **faces) for each, faces in numbered[mesh]
        ]
    return Faults(entries, {kind: sum(len(getattr(each, kind)) for each in entries) for kind in FAULT_KINDS})


def _by_primitive(mesh: Mesh) -> Iterator[tuple[int | None, dict[str, list[int]]]]:
    faces, primitives = mesh.triangle_labels.faces, mesh.triangle_labels.primitives
    firsts = {kind: first_rows_among(mesh, rows) for kind, rows in faults_of(mesh).rows.items()}

    def numbers(rows: Ints) -> list[int]:
        return (rows if faces is None else np.sort(faces[rows])).tolist()

    if primitives is None:
        yield None, {kind: numbers(rows) for kind, rows in firsts.items()}
        return
    for each in distinct(primitives).tolist():
        yield each, {kind: numbers(rows[primitives[rows] == each]) for kind, rows in firsts.items()}
