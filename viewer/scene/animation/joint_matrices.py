"""From where joints are to what they do to their skins, for many skins at once.

In glTF the joints alone place a skinned mesh, and its node's transform does not count. Here a mesh lies in
its node's coordinates like any other, so the file's transform of that node is divided out of the joint
matrices. What a user does to the node is not divided out, and so still moves the mesh.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Bools, Floats
from viewer.geometry.transforms import IDENTITY, carried_over
from viewer.scene.animation.placed_rig import PlacedRig
from viewer.scene.animation.rig import Rig, RigSample
from viewer.scene.animation.skins import SkinBinding, is_invertible
from viewer.scene.objects.hierarchy import Hierarchy

_ROUNDING = 256 * float(np.finfo(np.float64).eps)
"""Of a product of transforms down a skeleton, as a share of its largest terms."""


class JointMatrices(NamedTuple):
    matrices: Floats
    """What each joint of each skin does to a vertex (n, j, 4, 4), in the mesh's coordinates."""
    rounding: Floats
    """A bound (n, 1, 1, 4) on the error in each of their columns."""
    is_defined: Bools
    """False while a mesh's node is scaled to nothing."""


@np.errstate(all="ignore")  # A vertex that is not finite is neither drawn nor hit.
def joint_matrices(
    scene: Hierarchy, rigs: Sequence[PlacedRig], skins: Sequence[SkinBinding]
) -> JointMatrices:
    """For a skin of each rig. The skins all have as many joints."""
    joints = np.array([placed.objects[skin.joints] for placed, skin in zip(rigs, skins, strict=True)])
    world_from_mesh = _unedited_worlds(scene, rigs, skins)
    is_defined = is_invertible(world_from_mesh)
    world_from_mesh[~is_defined] = IDENTITY
    mesh_from_world = np.linalg.inv(world_from_mesh)[:, None]
    world_from_joints = scene.world_from_object.take(joints, 0)
    inverse_binds = np.array([skin.inverse_binds for skin in skins])
    matrices = mesh_from_world @ (world_from_joints @ inverse_binds)
    is_missing = scene.present(joints) < 0
    for row in np.flatnonzero(is_missing.any(axis=1)).tolist():
        matrices[row, is_missing[row]] = skins[row].rest_matrices[is_missing[row]]
    largest = [np.abs(each).max(axis=1, keepdims=True) for each in (world_from_joints, inverse_binds)]
    terms = np.abs(mesh_from_world[:, :, :3]) @ largest[0] @ largest[1]
    return JointMatrices(matrices, _ROUNDING * terms.max(axis=2, keepdims=True), is_defined)


def _unedited_worlds(scene: Hierarchy, rigs: Sequence[PlacedRig], skins: Sequence[SkinBinding]) -> Floats:
    """Where each skinned node would be if only its skeleton had been edited."""
    pairs = list(zip(rigs, skins, strict=True))
    tops = scene.present(np.array([placed.objects[skin.tops] for placed, skin in pairs]))
    of_mesh, of_skeleton = tops.T
    has_branch = np.array([bool(skin.mesh_branch) for skin in skins])
    above = np.where(has_branch, scene.parents[np.where(of_skeleton < 0, of_mesh, of_skeleton)], of_mesh)
    worlds = np.where(above[:, None, None] < 0, IDENTITY, scene.world_from_object.take(above, 0))
    edited = scene.parent_from_object.take(tops, 0)
    rest = np.array([placed.rig.rest.take(skin.tops, 0) for placed, skin in pairs])
    if len(rows := np.flatnonzero(((tops >= 0) & (edited != rest).any(axis=(2, 3))).all(axis=1))):
        edited, rest = edited[rows].reshape(-1, 4, 4), rest[rows].reshape(-1, 4, 4)
        edits = carried_over(edited, rest, np.broadcast_to(IDENTITY, rest.shape))
        worlds[rows] = worlds[rows] @ _shared_edits(edits[0::2], edits[1::2])
    along_branch = cache(_along_branch)
    return worlds @ np.array([along_branch(placed.rig, placed.sample, skin) for placed, skin in pairs])


def _along_branch(rig: Rig, sample: RigSample, skin: SkinBinding) -> Floats:
    product = IDENTITY
    for node in skin.mesh_branch:
        product = product @ rig.transform_of(node, sample)
    return product


def _shared_edits(of_meshes: Floats, of_skeletons: Floats) -> Floats:
    """What was done to a mesh and to its skeleton alike (n, 4, 4), and so must move the skin only once.

    That is all of it when a whole file was moved, and the scale when it was converted to another unit.
    """
    tolerances = 1e-9 * np.abs(of_skeletons[:, :3]).max(axis=(1, 2), keepdims=True)
    is_same = np.isclose(of_meshes, of_skeletons, 1e-9, tolerances).all(axis=(1, 2))
    factors = np.cbrt(np.abs(np.linalg.det(np.array([of_meshes, of_skeletons])[..., :3, :3])))
    are_both_scaled = (~np.isclose(factors, 1) & (factors != 0)).all(axis=0)
    shared = np.tile(IDENTITY, (len(of_meshes), 1, 1))
    shared[are_both_scaled, :3] *= factors[1, are_both_scaled, None, None]
    shared[is_same] = of_skeletons[is_same]
    return shared
