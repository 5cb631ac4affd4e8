"""One use of a rig in a scene, and the pose that it is in."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.transforms import IDENTITY, carried_over
from viewer.scene.animation.rig import AT_REST, DeformedNode, Rig, RigSample
from viewer.scene.animation.skins import SkinBinding, is_invertible, joint_matrices, shared_edit
from viewer.scene.objects.hierarchy import Hierarchy


@dataclass(frozen=True)
class Pose:
    animations: tuple[str, ...] = ()
    """Those that play together; none at rest."""
    seconds: float = 0.0

    def __post_init__(self) -> None:
        if not math.isfinite(self.seconds):
            raise ValueError(f"the time must be a finite number of seconds, not {self.seconds}")


@dataclass(frozen=True, eq=False)
class PlacedRig:
    rig: Rig
    objects: Ints
    """Each node's number in the scene, or -1."""
    pose: Pose = field(default_factory=Pose)
    sample: RigSample = AT_REST
    """What the animations say at that time."""
    set_morphs: Mapping[int, tuple[float, ...]] = field(default_factory=dict)
    """The weights that were set by hand, by node."""

    def renumbered(self, numbers: Ints) -> "PlacedRig":
        """At rest in another scene, where each object of this one has its entry of `numbers`."""
        return PlacedRig(self.rig, np.where(self.objects < 0, -1, numbers[self.objects]))

    def posed(self, pose: Pose, sample: RigSample) -> "PlacedRig":
        """Weights that were set by hand last until an animation sets them."""
        kept = {node: each for node, each in self.set_morphs.items() if node not in sample.morph_weights}
        return replace(self, pose=pose, sample=sample, set_morphs=kept)

    def present(self, scene: Hierarchy, nodes: Ints | list[int] | None = None) -> Ints:
        """The objects of some nodes, or of all. -1 for those that are not in the scene."""
        objects = self.objects if nodes is None else np.where(np.less(nodes, 0), -1, self.objects[nodes])
        return np.where(scene.exists[objects], objects, -1)

    def deformed_since(self, earlier: "PlacedRig") -> list[DeformedNode]:
        """The nodes whose meshes may differ between the two poses."""
        morphed = {
            *self.sample.morph_weights,
            *self.set_morphs,
            *earlier.sample.morph_weights,
            *earlier.set_morphs,
        }
        unskinned = self.rig.unskinned
        return [*self.rig.skinned, *(unskinned[node] for node in sorted(morphed) if node in unskinned)]

    def morph_weights(self, deformed: DeformedNode) -> tuple[float, ...]:
        animated = self.sample.morph_weights.get(deformed.node, deformed.morph_weights)
        return self.set_morphs.get(deformed.node, animated)

    def skin_matrices(self, scene: Hierarchy, deformed: DeformedNode) -> tuple[Floats, Floats] | None:
        """As `joint_matrices` gives them. None while the mesh's node is scaled to nothing."""
        assert deformed.skin
        world_from_mesh = self._unedited_world(scene, deformed.node, deformed.skin)
        if not is_invertible(world_from_mesh):
            return None
        joints = self.present(scene, deformed.skin.joints)
        matrices, rounding = joint_matrices(
            world_from_mesh, scene.world_from_object[joints], deformed.skin.inverse_binds
        )
        matrices[joints < 0] = deformed.skin.rest_matrices[joints < 0]
        return matrices, rounding

    def _unedited_world(self, scene: Hierarchy, node: int, skin: SkinBinding) -> Floats:
        """Where a skinned node would be if only its skeleton had been edited."""
        if not skin.mesh_branch:
            return scene.world_from_object[self.objects[node]]
        tops = [skin.mesh_branch[0], -1 if skin.skeleton_top is None else skin.skeleton_top]
        of_mesh, of_skeleton = numbers = self.present(scene, tops)
        above = scene.parents[of_mesh if of_skeleton < 0 else of_skeleton]
        world = IDENTITY if above < 0 else scene.world_from_object[above]
        edited, rest = scene.parent_from_object[numbers], self.rig.rest[tops]
        if (numbers >= 0).all() and (edited != rest).any(axis=(1, 2)).all():
            world = world @ shared_edit(*carried_over(edited, rest, np.array([IDENTITY] * 2)))
        for each in skin.mesh_branch:
            world = world @ self.rig.transform_of(each, self.sample)
        return world
