"""From where a skin's joints are to what they do to its mesh.

In glTF the joints alone place a skinned mesh, and its node's transform does not count. Here a mesh lies in
its node's coordinates like any other, so the file's transform of that node is divided out of the joint
matrices. What a user does to the node is not divided out, and so still moves the mesh.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.transforms import IDENTITY, scaling

_WORST_CONDITION = 1e8
_ROUNDING = 256 * float(np.finfo(np.float64).eps)
"""Of a product of transforms down a skeleton, as a share of its largest terms."""


@dataclass(frozen=True, eq=False)
class SkinBinding:
    joints: Ints
    """Each joint's node, or -1 for one outside the file's scene."""
    inverse_binds: Floats
    """(j, 4, 4)."""
    rest_matrices: Floats
    """The joint matrices of the stored pose. They serve for joints that are not there."""
    mesh_branch: tuple[int, ...]
    """The mesh's node and those above it that hold no joint, from the top down."""
    skeleton_top: int | None
    """The node beside the top of that branch that holds joints, if there is one."""

    @classmethod
    def of(
        cls, node: int, joints: Ints, inverse_binds: Floats, rest_matrices: Floats, parents: Sequence[int]
    ) -> "SkinBinding":
        skeleton: dict[int, None] = {}
        for joint in joints.tolist():
            while joint >= 0 and joint not in skeleton:
                skeleton[joint], joint = None, parents[joint]
        branch: list[int] = []
        while node >= 0 and node not in skeleton:
            branch, node = [node, *branch], parents[node]
        beside = (each for each in skeleton if branch and parents[each] == node)
        return cls(joints, inverse_binds, rest_matrices, tuple(branch), next(beside, None))


def is_invertible(transform: Floats) -> bool:
    if not np.isfinite(transform).all():
        return False
    largest, _, least = np.linalg.svd(transform[:3, :3], compute_uv=False).tolist()
    return largest < _WORST_CONDITION * least


@np.errstate(all="ignore")  # A vertex that is not finite is neither drawn nor hit.
def joint_matrices(
    world_from_mesh: Floats, world_from_joints: Floats, inverse_binds: Floats
) -> tuple[Floats, Floats]:
    """(j, 4, 4), and a bound (4,) on the rounding error in each of their columns."""
    mesh_from_world = np.linalg.inv(world_from_mesh)
    sizes = np.abs(mesh_from_world[:3]) @ np.abs(world_from_joints) @ np.abs(inverse_binds)
    return mesh_from_world @ (world_from_joints @ inverse_binds), _ROUNDING * sizes.max(axis=(0, 1))


def shared_edit(of_mesh: Floats, of_skeleton: Floats) -> Floats:
    """What was done to a mesh and to its skeleton alike, and so must move the skin only once.

    That is all of it when a whole file was moved, and the scale when it was converted to another unit.
    """
    if np.allclose(of_mesh, of_skeleton, 1e-9, 1e-9 * np.abs(of_skeleton[:3]).max()):
        return of_skeleton
    factors = np.cbrt(np.abs(np.linalg.det(np.array([of_mesh, of_skeleton])[:, :3, :3])))
    return IDENTITY if np.isclose(factors, 1).any() or not factors.all() else scaling(factors[1])
