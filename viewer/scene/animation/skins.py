"""How a skin is tied to the nodes of its file."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Bools, Floats, Ints

_WORST_CONDITION = 1e8


class SkinBinding(Struct, frozen=True, eq=False):
    joints: Ints
    """Each joint's node, or -1 for one outside the file's scene."""
    inverse_binds: Floats
    """(j, 4, 4)."""
    rest_matrices: Floats
    """The joint matrices of the stored pose. They serve for joints that are not there."""
    mesh_branch: tuple[int, ...]
    """The mesh's node and those above it that hold no joint, from the top down."""
    tops: Ints
    """The top of that branch, or else the mesh's node; and the node beside it that holds joints, or -1."""

    @classmethod
    def of(
        cls, node: int, joints: Ints, inverse_binds: Floats, rest_matrices: Floats, parents: Sequence[int]
    ) -> "SkinBinding":
        skeleton: dict[int, None] = {}
        for joint in joints.tolist():
            while joint >= 0 and joint not in skeleton:
                skeleton[joint], joint = None, parents[joint]
        branch: list[int] = []
        above = node
        while above >= 0 and above not in skeleton:
            branch, above = [above, *branch], parents[above]
        beside = (each for each in skeleton if branch and parents[each] == above)
        tops = np.array([branch[0] if branch else node, next(beside, -1)])
        return cls(joints, inverse_binds, rest_matrices, tuple(branch), tops)


def is_invertible(transforms: Floats) -> Bools:
    """Of one transform, or of each of (n, 4, 4)."""
    is_finite = np.isfinite(transforms).all(axis=(-2, -1), keepdims=True)
    singular_values = np.linalg.svd(np.where(is_finite, transforms, 0)[..., :3, :3], compute_uv=False)
    return singular_values[..., 0] / _WORST_CONDITION < singular_values[..., 2]
