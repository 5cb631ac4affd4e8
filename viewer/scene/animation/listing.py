"""Which objects of a scene are skinned, morph, or are joints."""

from collections.abc import Sequence
from typing import NamedTuple

from viewer.scene.animation.placed_rig import PlacedRig
from viewer.scene.objects.hierarchy import Hierarchy


class DeformedObjects(NamedTuple):
    owners: dict[int, tuple[int, int]]
    """For each object that shows a deforming mesh: which rig, and which of its nodes."""
    skins: dict[int, dict[str, int]]
    joints: frozenset[int]
    morphing: tuple[int, ...]


def deformed_objects(scene: Hierarchy, rigs: Sequence[PlacedRig]) -> DeformedObjects:
    owners: dict[int, tuple[int, int]] = {}
    skins: dict[int, dict[str, int]] = {}
    morphing: list[int] = []
    for index, placed in enumerate(rigs):
        for deformed in placed.rig.deformed:
            holders = [
                number for number in placed.present(scene, list(deformed.holders)).tolist() if number >= 0
            ]
            owners |= dict.fromkeys(holders, (index, deformed.node))
            morphing += holders if deformed.deformer.targets else []
            if deformed.skin and deformed.deformer.influences:
                numbers = placed.present(scene, deformed.skin.joints).tolist()
                pairs = zip(deformed.deformer.influences.names, numbers, strict=True)
                by_name = {name: number for name, number in pairs if number >= 0}
                skins |= dict.fromkeys(holders, by_name)
    joints = frozenset(number for each in skins.values() for number in each.values())
    return DeformedObjects(owners, skins, joints, tuple(morphing))
