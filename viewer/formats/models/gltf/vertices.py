"""A primitive's vertices as they are stored, with the joints and morph targets that can move them."""

from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.assembly.parts import Vertices
from viewer.formats.models.gltf.accessors import Accessors
from viewer.formats.models.gltf.schema import Primitive
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.shapes.attributes import COLOR, NORMAL, TANGENT, UV, vertex_data_name
from viewer.scene.shapes.deformer import POSITION

_NOT_VALUES = (POSITION, NORMAL, TANGENT, COLOR)
_SKINNING = ("JOINTS_", "WEIGHTS_")
_ANY_WIDTH = (1, 2, 3, 4, 16)
_TARGET_WIDTHS = {POSITION: (3,), NORMAL: (3,), TANGENT: (3,), UV: (2,), COLOR: (3, 4)}


class VertexWeights(NamedTuple):
    joints: Ints
    """(n, k), over all the sets of four."""
    weights: Floats


class VertexReader:
    """Reads the `used` ones of a primitive's `total` vertices, or with None all of them."""

    def __init__(self, accessors: Accessors, primitive: Primitive, total: int, used: Ints | None) -> None:
        self._accessors, self._primitive, self._total, self._used = accessors, primitive, total, used
        self._sources: dict[str, str] = {}
        """For each attribute that the mesh gets, the primitive's."""

    def read(self, uv_set: int, lists_first_set: bool, notices: list[str]) -> Vertices:
        """`uv_set` becomes `uvs`. Every other set is a value, as is the first with `lists_first_set`."""
        attributes = self._primitive.attributes
        vertices = Vertices(self._attribute(POSITION, POSITION, 3), numbers=self._used)
        if NORMAL in attributes:
            vertices.normals = self._attribute(NORMAL, NORMAL, 3)
            try:
                vertices.tangents = self._attribute(TANGENT, TANGENT, 4) if TANGENT in attributes else None
            except ValueError as error:
                notices.append(f"The attribute {TANGENT} was skipped: {error}.")
        if (uv_name := f"TEXCOORD_{uv_set}") in attributes or (uv_name := UV) in attributes:
            vertices.uvs = self._attribute(UV, uv_name, 2)
        if COLOR in attributes:
            vertices.colors = self._colors()
        for key in attributes:
            is_listed = lists_first_set if key == UV else key not in _NOT_VALUES
            if is_listed and not key.startswith(_SKINNING):
                try:
                    vertices.values[key] = self._values(key)
                except ValueError as error:
                    notices.append(f"The attribute {key} was skipped: {error}.")
        return vertices

    def target(self, number: int) -> dict[str, Floats]:
        """What a morph target adds to the attributes that were read, by the mesh's names for them."""
        target = self._primitive.targets[number] if number < len(self._primitive.targets) else {}
        steps = {}
        for name, source in self._sources.items():
            if source in target:
                width = self._accessors.stored(self._primitive.attributes[source], _ANY_WIDTH).shape[1]
                steps[name] = self._floats(target[source], _TARGET_WIDTHS.get(name, (width,)))
        return steps

    def influences(self, joint_count: int) -> VertexWeights | None:
        attributes, joint_sets, weight_sets = self._primitive.attributes, [], []
        for number in count():
            if f"JOINTS_{number}" not in attributes or f"WEIGHTS_{number}" not in attributes:
                break
            joint_sets.append(self._stored(attributes[f"JOINTS_{number}"], (4,)).astype(np.int64))
            weight_sets.append(self._floats(attributes[f"WEIGHTS_{number}"], (4,)))
        if not joint_sets:
            return None
        weights = np.hstack(weight_sets)
        joints = np.where(weights != 0, np.hstack(joint_sets), 0)
        if (outside := joints[(joints < 0) | (joints >= joint_count)]).size:
            raise ValueError(f"a vertex follows joint {outside[0]}, but its skin has only {joint_count}")
        return VertexWeights(joints, weights)

    def _stored(self, index: int, widths: tuple[int, ...]) -> NDArray[Any]:
        rows = self._accessors.stored(index, widths, self._total)
        rows = rows if self._used is None else rows[self._used]
        self._accessors.budget.spend(4 * rows.size)
        return rows

    def _floats(self, index: int, widths: tuple[int, ...]) -> Floats:
        return self._accessors.as_floats(index, self._stored(index, widths))

    def _attribute(self, name: str, source: str, width: int) -> Floats:
        rows = self._floats(self._primitive.attributes[source], (width,))
        self._sources[name] = source
        return rows

    def _values(self, name: str) -> NDArray[Any]:
        """Whole numbers stay whole, unless they are normalised or texture coordinates."""
        index = self._primitive.attributes[name]
        rows = self._stored(index, _ANY_WIDTH)
        if rows.dtype.kind == "f" or self._accessors.is_normalized(index) or name.startswith("TEXCOORD_"):
            rows = self._accessors.as_floats(index, rows)
        self._sources[vertex_data_name(name)] = name
        return rows[:, 0] if rows.shape[1] == 1 else rows

    def _colors(self) -> NDArray[Any]:
        index = self._primitive.attributes[COLOR]
        colors = self._stored(index, (3, 4))
        if colors.dtype != np.uint8:
            colors = self._accessors.as_floats(index, colors).clip(0, 1).astype(np.float32, copy=False)
        self._sources[COLOR] = COLOR
        opaque = 255 if colors.dtype == np.uint8 else 1
        return colors if colors.shape[1] == 4 else np.insert(colors, 3, opaque, axis=1)
