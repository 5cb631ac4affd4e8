"""One use of a rig in a scene, and the pose that it is in."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from msgspec import Struct, field

from viewer.geometry.arrays import Ints
from viewer.scene.animation.rig import AT_REST, DeformedNode, Rig, RigSample
from viewer.scene.objects.hierarchy import Hierarchy


@dataclass(frozen=True)
class Pose:
    animations: tuple[str, ...] = ()
    """Those that play together; none at rest."""
    seconds: float = 0.0

    def __post_init__(self) -> None:
        if not math.isfinite(self.seconds):
            raise ValueError(f"the time must be a finite number of seconds, not {self.seconds}")


class PlacedRig(Struct, frozen=True, eq=False):
    rig: Rig
    objects: Ints
    """Each node's number in the scene, or -1. One more entry, also -1, serves the node -1."""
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
        return PlacedRig(self.rig, self.objects, pose, sample, kept)

    def present(self, scene: Hierarchy, nodes: Ints | list[int] | None = None) -> Ints:
        """The objects of some nodes, or of all. -1 for those that are not in the scene."""
        return scene.present(self.objects if nodes is None else self.objects[nodes])

    def deformed_since(self, earlier: "PlacedRig") -> list[DeformedNode]:
        """The nodes whose meshes may differ between the two poses."""
        if not self.rig.unskinned:
            return list(self.rig.skinned)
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
