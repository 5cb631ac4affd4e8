"""A primitive's vertices, morphed by their default weights and skinned in their stored pose."""

from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.assembly.parts import Vertices
from viewer.formats.models.assembly.skinning import apply_skin
from viewer.formats.models.gltf.accessors import Accessors
from viewer.formats.models.gltf.schema import Primitive
from viewer.geometry.arrays import Floats, Ints

_NOT_VALUES = ("POSITION", "NORMAL", "TANGENT", "COLOR_0")
_SKINNING = ("JOINTS_", "WEIGHTS_")
_ANY_WIDTH = (1, 2, 3, 4, 16)


class Pose(NamedTuple):
    weights: tuple[float, ...] = ()
    """Of the morph targets."""
    joints: Floats | None = None
    """What each joint does to a vertex (j, 4, 4)."""


class VertexReader:
    """Reads the `used` ones of a primitive's `total` vertices, or with None all of them."""

    def __init__(self, accessors: Accessors, primitive: Primitive, total: int, used: Ints | None) -> None:
        self._accessors, self._primitive, self._total, self._used = accessors, primitive, total, used

    def read(self, uv_set: int, lists_first_set: bool, pose: Pose, notices: list[str]) -> Vertices:
        """`uv_set` becomes `uvs`. Every other set is a value, as is the first with `lists_first_set`."""
        attributes = self._primitive.attributes
        vertices = Vertices(self._morphed("POSITION", (3,), pose), numbers=self._used)
        if "NORMAL" in attributes:
            vertices.normals = self._morphed("NORMAL", (3,), pose)
            if "TANGENT" in attributes and pose.joints is None:
                try:
                    vertices.tangents = self._morphed("TANGENT", (4,), pose)
                except ValueError as error:
                    notices.append(f"The attribute TANGENT was skipped: {error}.")
        if (uv_name := f"TEXCOORD_{uv_set}") in attributes or (uv_name := "TEXCOORD_0") in attributes:
            vertices.uvs = self._morphed(uv_name, (2,), pose)
        if "COLOR_0" in attributes:
            vertices.colors = self._colors(pose)
        for key in attributes:
            is_listed = lists_first_set if key == "TEXCOORD_0" else key not in _NOT_VALUES
            if is_listed and not key.startswith(_SKINNING):
                try:
                    vertices.values[key] = self._values(key, pose)
                except ValueError as error:
                    notices.append(f"The attribute {key} was skipped: {error}.")
        if pose.joints is not None and "JOINTS_0" in attributes and "WEIGHTS_0" in attributes:
            vertices.positions, vertices.normals = apply_skin(
                vertices.positions, vertices.normals, pose.joints, *self._influences(len(pose.joints))
            )
        return vertices

    def _stored(self, index: int, widths: tuple[int, ...]) -> NDArray[Any]:
        rows = self._accessors.stored(index, widths, self._total)
        rows = rows if self._used is None else rows[self._used]
        self._accessors.budget.spend(4 * rows.size)
        return rows

    def _floats(self, index: int, widths: tuple[int, ...]) -> Floats:
        return self._accessors.as_floats(index, self._stored(index, widths))

    def _morphed(self, name: str, widths: tuple[int, ...], pose: Pose) -> Floats:
        values = self._floats(self._primitive.attributes[name], widths)
        for weight, target in zip(pose.weights, self._primitive.targets, strict=False):
            if weight and name in target:
                change = self._floats(target[name], (3,) if name == "TANGENT" else widths)[
                    :, : values.shape[1]
                ]
                values = values.astype(np.float64)
                values[:, : change.shape[1]] += np.float64(weight) * change
        return values

    def _values(self, name: str, pose: Pose) -> NDArray[Any]:
        """Whole numbers stay whole, unless they are normalised or morphed."""
        index = self._primitive.attributes[name]
        rows = self._stored(index, _ANY_WIDTH)
        is_morphed = any(pose.weights) and any(name in target for target in self._primitive.targets)
        is_fraction = rows.dtype.kind == "f" or self._accessors.is_normalized(index)
        if is_fraction or is_morphed or name.startswith("TEXCOORD_"):
            rows = self._morphed(name, _ANY_WIDTH, pose)
        return rows[:, 0] if rows.shape[1] == 1 else rows

    def _colors(self, pose: Pose) -> NDArray[Any]:
        colors = self._stored(self._primitive.attributes["COLOR_0"], (3, 4))
        if colors.dtype != np.uint8 or any(pose.weights):
            colors = self._morphed("COLOR_0", (3, 4), pose).clip(0, 1).astype(np.float32, copy=False)
        opaque = 255 if colors.dtype == np.uint8 else 1
        return colors if colors.shape[1] == 4 else np.insert(colors, 3, opaque, axis=1)

    def _influences(self, joint_count: int) -> tuple[Ints, Floats]:
        """Each vertex's joints (n, k) and their weights, over all the sets of four."""
        attributes, joint_sets, weight_sets = self._primitive.attributes, [], []
        for number in count():
            if f"JOINTS_{number}" not in attributes or f"WEIGHTS_{number}" not in attributes:
                break
            joint_sets.append(self._stored(attributes[f"JOINTS_{number}"], (4,)).astype(np.int64))
            weight_sets.append(self._floats(attributes[f"WEIGHTS_{number}"], (4,)))
        weights = np.hstack(weight_sets)
        joints = np.where(weights != 0, np.hstack(joint_sets), 0)
        if (outside := joints[(joints < 0) | (joints >= joint_count)]).size:
            raise ValueError(f"a vertex follows joint {outside[0]}, but its skin has only {joint_count}")
        return joints, weights
