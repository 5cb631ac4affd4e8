"""A glTF mesh's primitives into one mesh."""

from collections.abc import Hashable
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np

from viewer.formats.models.assembly.parts import Part, Vertices, join
from viewer.formats.models.gltf.accessors import Accessors
from viewer.formats.models.gltf.deformers import VertexBlock, deformer_of, target_count
from viewer.formats.models.gltf.materials import GltfMaterials
from viewer.formats.models.gltf.schema import Gltf, Primitive
from viewer.formats.models.gltf.topology import RESTART, can_restart, elements_of, left_over
from viewer.formats.models.gltf.vertices import VertexReader
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import distinct
from viewer.progress import report
from viewer.scene.shapes.deformer import Deformation
from viewer.scene.shapes.mesh import Mesh

_PRIMITIVE_BYTES = 4096


class RestPose(NamedTuple):
    weights: tuple[float, ...] = ()
    """Of the morph targets."""
    joints: Floats | None = None
    """What each joint does to a vertex (j, 4, 4)."""
    joint_names: tuple[str, ...] = ()


class Meshes:
    def __init__(
        self, document: Gltf, accessors: Accessors, materials: GltfMaterials, notices: list[str]
    ) -> None:
        self._document, self._accessors = document, accessors
        self._materials, self._notices = materials, notices
        self._shared: dict[tuple[int | bytes, tuple[float, ...]], Mesh | None] = {}

    def get(self, index: int, pose: RestPose) -> Mesh | None:
        """None for a mesh with nothing to draw. Nodes share it, unless it is skinned."""
        if pose.joints is not None:
            return self._build(index, pose)
        if (key := (index, pose.weights)) not in self._shared:
            # Some writers repeat a mesh for each of its nodes, on the same accessors.
            source = self._document.meshes[index]
            text = msgspec.json.encode(source.primitives)
            content = text + bytes(source.extras) if target_count(source) else text, pose.weights
            if content not in self._shared:
                self._shared[content] = self._build(index, pose)
            self._shared[key] = self._shared[content]
        return self._shared[key]

    def _build(self, index: int, pose: RestPose) -> Mesh | None:
        report("Reading meshes", min(len(self._shared) / 2 / len(self._document.meshes), 1))
        primitives = self._document.meshes[index].primitives
        self._accessors.budget.spend(_PRIMITIVE_BYTES * len(primitives))
        # Primitives often differ only in indices and material. Those hold their vertices once.
        groups: dict[tuple[Hashable, ...], list[int]] = {}
        mixes_sets, can_move = False, pose.joints is not None
        for number, primitive in enumerate(primitives):
            if "POSITION" in primitive.attributes:
                uv_set = self._materials.get(primitive.material)[1]
                key = (
                    uv_set,
                    tuple(primitive.attributes.items()),
                    *map(tuple, map(dict.items, primitive.targets)),
                )
                groups.setdefault(key, []).append(number)
                mixes_sets, can_move = mixes_sets or uv_set > 0, can_move or bool(primitive.targets)
            else:
                self._notices.append(f"Primitive {number} of mesh {index} has no positions, and was skipped.")
        readers: dict[Vertices, VertexReader] = {}
        parts = [
            part
            for numbers in groups.values()
            for part in self._parts(index, numbers, mixes_sets, readers)
            if len(part.elements)
        ]
        parts.sort(key=attrgetter("number"))
        if not parts:
            return None
        mesh, source = join(parts), self._document.meshes[index]
        if not can_move:
            return mesh
        in_order = list(dict.fromkeys(part.vertices for part in parts))
        ends = accumulate(len(each.positions) for each in in_order)
        blocks = [
            VertexBlock(readers[each], slice(end - len(each.positions), end))
            for each, end in zip(in_order, ends, strict=True)
        ]
        if (deformer := deformer_of(mesh, source, blocks, pose.joint_names, self._notices)) is None:
            return mesh
        weights = (*pose.weights, *[0.0] * len(deformer.targets))[: len(deformer.targets)]
        joints = pose.joints if deformer.influences else None
        return mesh.deformed(Deformation(deformer, weights, joints), as_stored=True)

    def _parts(
        self, index: int, numbers: list[int], mixes_sets: bool, readers: dict[Vertices, VertexReader]
    ) -> list[Part]:
        """Of primitives on the same vertices, whose reader is added to `readers`."""
        primitives = [self._document.meshes[index].primitives[number] for number in numbers]
        total = len(self._accessors.stored(primitives[0].attributes["POSITION"], (3,)))
        runs = [self._indices(primitive, total) for primitive in primitives]
        used = None
        # Where a whole file shares one list of vertices, each mesh takes only its own.
        if total > 1024 + 2 * sum(map(len, runs)):
            used = distinct(np.concatenate([run[run != RESTART] for run in runs]))
            runs = [
                np.where(run == RESTART, run, np.searchsorted(used, run).astype(np.int32)) for run in runs
            ]
        uv_set = self._materials.get(primitives[0].material)[1]
        reader = VertexReader(self._accessors, primitives[0], total, used)
        vertices = reader.read(uv_set, mixes_sets, self._notices)
        readers[vertices] = reader
        parts = []
        for number, primitive, run in zip(numbers, primitives, runs, strict=True):
            if left_over(run, primitive.mode):
                self._notices.append(f"Primitive {number} of mesh {index} ends in an incomplete face.")
            material = self._materials.get(primitive.material)[0]
            parts.append(Part(number, vertices, elements_of(run, primitive.mode), material))
        return parts

    def _indices(self, primitive: Primitive, total: int) -> Ints:
        if primitive.indices is not None:
            return self._accessors.indices(primitive.indices, total, can_restart(primitive.mode))
        self._accessors.budget.spend(4 * total)
        return np.arange(total, dtype=np.int32)
