"""The morph targets and joint weights of a mesh's primitives into one deformer."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from viewer.formats.models.gltf.schema import GltfMesh, MeshExtras
from viewer.formats.models.gltf.vertices import VertexReader
from viewer.geometry.arrays import Floats
from viewer.geometry.skinning import normalized_weights
from viewer.scene.objects.paths import Paths
from viewer.scene.shapes.attributes import NORMAL, TANGENT
from viewer.scene.shapes.deformer import POSITION, Deformer, Displacement, Influences
from viewer.scene.shapes.mesh import Mesh

_SPARSE_SHARE = 0.25
"""A target that moves fewer of the vertices is kept as a list of those."""


class VertexBlock(NamedTuple):
    """The rows of a joined mesh that one reader gave."""

    reader: VertexReader
    rows: slice


def unique_names(names: Iterable[str]) -> tuple[str, ...]:
    """A repeat gets "[2]", "[3]" and so on, as in objects' paths."""
    paths, listed = Paths(), list(names)
    paths.catch_up(listed, [-1] * len(listed))
    return tuple(map(paths.text_of, range(len(listed))))


def target_count(source: GltfMesh) -> int:
    return max([0] + [len(primitive.targets) for primitive in source.primitives])


def deformer_of(
    mesh: Mesh, source: GltfMesh, blocks: Sequence[VertexBlock], joints: tuple[str, ...], notices: list[str]
) -> Deformer | None:
    """`joints` are the names of its skin's. None if nothing can move the mesh."""
    targets = {}
    for number, name in enumerate(_target_names(source)):
        try:
            targets[name] = tuple(each for block in blocks for each in _displacements(block, number))
        except ValueError as error:
            targets[name] = ()
            notices.append(f'The morph target "{name}" was skipped: {error}.')
    influences = _influences(blocks, len(mesh.vertices), joints) if joints else None
    if not (targets or influences):
        return None
    moved = {each.attribute for target in targets.values() for each in target}
    moved |= {NORMAL, TANGENT} if influences else set()
    bound = {name: each.values for name, each in mesh.attributes.items() if name in moved}
    positions = mesh.vertices.astype(np.float64) if influences else mesh.vertices
    return Deformer({POSITION: positions, **bound}, targets, influences)


def _target_names(source: GltfMesh) -> tuple[str, ...]:
    """The specification has no place for them, and notes that most tools use `extras.targetNames`."""
    try:
        given = msgspec.json.decode(source.extras, type=MeshExtras).target_names
    except msgspec.DecodeError:
        given = ()
    numbers = range(target_count(source))
    return unique_names(
        (given[number] if number < len(given) else "") or f"target {number}" for number in numbers
    )


def _displacements(block: VertexBlock, number: int) -> Iterable[Displacement]:
    steps: Floats
    for name, steps in block.reader.target(number).items():
        if not np.isfinite(steps).all():
            raise ValueError("it holds numbers that are not finite")
        moved = np.flatnonzero(steps.any(axis=1))
        if len(moved) >= _SPARSE_SHARE * len(steps):
            yield Displacement(name, block.rows, np.ascontiguousarray(steps))
        elif len(moved):
            yield Displacement(name, moved + block.rows.start, steps[moved])


def _influences(blocks: Sequence[VertexBlock], count: int, names: tuple[str, ...]) -> Influences | None:
    found = [(block.rows, each) for block in blocks if (each := block.reader.influences(len(names)))]
    if not found:
        return None
    width = max(each.joints.shape[1] for _, each in found)
    joints, weights = np.full((count, width), len(names), np.int32), np.zeros((count, width))
    for rows, each in found:
        joints[rows, : each.joints.shape[1]], weights[rows, : each.joints.shape[1]] = each
    weights = normalized_weights(weights)
    used = weights.any(axis=0)
    return Influences(names, joints.compress(used, axis=1), weights.compress(used, axis=1))
