"""How a mesh's vertices follow morph targets and joints."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.geometry.skinning import SkinVertices, apply_skin
from viewer.scene.shapes.attributes import COLOR, NORMAL, TANGENT, Attribute

POSITION = "POSITION"
WEIGHT_FIELD = "weight:"
"""Before a joint's name, it names the field of that joint's weights."""

VertexArrays: TypeAlias = dict[str, NDArray[Any]]
"""A row for each vertex, by the attribute's name or POSITION."""


class Displacement(NamedTuple):
    """What a morph target adds to some vertices of one attribute."""

    attribute: str
    rows: Ints | slice
    steps: Floats
    """(r, w), for the attribute's first w components."""


@dataclass(frozen=True, eq=False)
class Influences:
    names: tuple[str, ...]
    """Of the joints, all different."""
    joints: Ints
    """(n, k), int32. The number after the last joint's stands for none: such a vertex stays as it is."""
    weights: Floats
    """(n, k), float64. Each row adds up to 1."""

    def field(self, name: str) -> Attribute | None:
        """The weight of one joint at each vertex, for a name such as "weight:Spine"."""
        if not name.startswith(WEIGHT_FIELD) or (joint := name[len(WEIGHT_FIELD) :]) not in self.names:
            return None
        if (field := self._last_field.get(joint)) is None:
            chosen = self.joints == self.names.index(joint)
            field = Attribute(read_only(np.sum(self.weights, axis=1, where=chosen)))
            self._last_field.clear()
            self._last_field[joint] = field
        return field

    @property
    def most_at_a_point(self) -> int:
        """Each corner of a triangle may bring joints of its own."""
        return min(3 * self.joints.shape[1], len(self.names))

    def at(self, vertices: Ints, barycentric: Floats) -> tuple[Ints, Floats]:
        """The joints that move points between vertices (n, c), and their weights, the heaviest first.

        Both are (n, k), with -1 and NaN after a point's last joint.
        """
        joints = self.joints[vertices].reshape(len(vertices), -1)
        shares = (self.weights[vertices] * barycentric[..., None]).reshape(joints.shape)
        # Sorted, the shares of one joint lie side by side. Their sum goes to the first.
        order = np.argsort(joints, axis=1, kind="stable")
        joints, shares = np.take_along_axis(joints, order, 1), np.take_along_axis(shares, order, 1)
        firsts = np.flatnonzero(np.diff(joints, axis=1, prepend=-1))
        totals = np.zeros(joints.shape)
        totals.flat[firsts] = np.add.reduceat(shares.ravel(), firsts)
        totals[joints == len(self.names)] = 0
        order = np.argsort(np.where(totals == 0, np.inf, -totals), axis=1, kind="stable")
        order = order[:, : np.count_nonzero(totals, axis=1).max()]
        joints, totals = np.take_along_axis(joints, order, 1), np.take_along_axis(totals, order, 1)
        return np.where(totals == 0, -1, joints), np.where(totals == 0, np.nan, totals)

    @cached_property
    def _last_field(self) -> dict[str, Attribute]:
        return {}


class Deformer(Struct, frozen=True, eq=False):
    """All poses of a mesh share one."""

    bound: VertexArrays
    """Whatever can change, before any morph target or joint has moved it."""
    targets: Mapping[str, tuple[Displacement, ...]]
    """The morph targets, by name."""
    influences: Influences | None


class Deformation(Struct, frozen=True, eq=False):
    """One pose of a mesh."""

    deformer: Deformer
    morph_weights: tuple[float, ...]
    """One for each target."""
    joint_matrices: Floats | None
    """What each joint does to a vertex (j, 4, 4), in the mesh's coordinates."""

    @np.errstate(all="ignore")  # A vertex that is not finite is neither drawn nor hit.
    def arrays(self, compiled: bool) -> VertexArrays:
        """Morphed and then skinned, as glTF has it. `compiled` is many times quicker, but loads numba."""
        arrays, influences = self._morphed(), self.deformer.influences
        if influences is None or self.joint_matrices is None:
            return arrays
        bound = SkinVertices(arrays[POSITION], arrays.get(NORMAL), arrays.get(TANGENT))
        skin = np.concatenate([self.joint_matrices, np.eye(4)[None]]), influences.joints, influences.weights
        if compiled:
            from viewer.kernels.skinning import skin_vertices

            posed = skin_vertices(*bound, *skin)
        else:
            posed = apply_skin(bound, *skin)
        names = POSITION, NORMAL, TANGENT
        return arrays | {name: rows for name, rows in zip(names, posed, strict=True) if rows is not None}

    def _morphed(self) -> VertexArrays:
        bound, changed = self.deformer.bound, VertexArrays()
        for weight, target in zip(self.morph_weights, self.deformer.targets.values(), strict=True):
            for name, rows, steps in target if weight else ():
                if name not in changed:
                    is_bytes = name == COLOR and bound[name].dtype == np.uint8
                    changed[name] = bound[name] / 255 if is_bytes else bound[name].astype(np.float64)
                table = changed[name].reshape(len(bound[name]), -1)
                table[rows, : steps.shape[1]] += np.float64(weight) * steps
        if COLOR in changed:
            changed[COLOR] = changed[COLOR].clip(0, 1).astype(np.float32)
        return bound | changed
