"""What can move in one model file. Its nodes are numbered as the objects of that file alone are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.quaternions import rotations_of
from viewer.scene.animation.skins import SkinBinding
from viewer.scene.animation.tracks import TrackSet
from viewer.scene.shapes.deformer import Deformer


@dataclass(frozen=True)
class Animation:
    name: str
    duration: float
    """In seconds."""


class DeformedNode(Struct, frozen=True, eq=False):
    """A node whose mesh has a skin or morph targets."""

    node: int
    holders: tuple[int, ...]
    """The objects that show the mesh: the node, or its instances."""
    deformer: Deformer
    morph_weights: tuple[float, ...]
    """As stored."""
    skin: SkinBinding | None


class RigSample(Struct, frozen=True, eq=False):
    nodes: Ints
    """Those that the animations move, in order."""
    transforms: Floats
    """Of each, to its parent (n, 4, 4)."""
    morph_weights: dict[int, tuple[float, ...]]
    """By node, where the animations set them."""


AT_REST = RigSample(np.empty(0, np.int64), np.empty((0, 4, 4)), {})


@dataclass(frozen=True, eq=False)
class Rig:
    rest: Floats
    """Each node's stored transform to its parent (n, 4, 4)."""
    rest_rotations: Floats
    """(n, 3, 3)."""
    rest_scales: Floats
    """(n, 3). A track takes the place of one of translation, rotation and scale, and leaves the others."""
    clips: Mapping[str, tuple[TrackSet, ...]]
    """The tracks of each animation."""
    deformed: tuple[DeformedNode, ...]
    fixed: Bools
    """The skinned nodes whose transform places nothing, and so is not animated: it may scale to 0."""

    @cached_property
    def skinned(self) -> tuple[DeformedNode, ...]:
        return tuple(each for each in self.deformed if each.skin)

    @cached_property
    def unskinned(self) -> dict[int, DeformedNode]:
        """By node, those that only morph."""
        return {each.node: each for each in self.deformed if not each.skin}

    @cached_property
    def durations(self) -> dict[str, float]:
        return {name: max([0.0, *(each.end for each in sets)]) for name, sets in self.clips.items()}

    def sample(self, animations: Iterable[str], seconds: float) -> RigSample:
        """Where several animations set one property, the last has its way."""
        sets = [each for name in animations for each in self.clips[name]]
        moving = [each.nodes for each in sets if each.animated != "weights"]
        nodes = np.unique(np.concatenate(moving)) if moving else AT_REST.nodes
        transforms, rotations, scales = self.rest[nodes], self.rest_rotations[nodes], self.rest_scales[nodes]
        morph_weights: dict[int, tuple[float, ...]] = {}
        for each in sets:
            values, rows = each.sample(seconds), np.searchsorted(nodes, each.nodes)
            if each.animated == "translation":
                transforms[rows, :3, 3] = values
            elif each.animated == "rotation":
                rotations[rows] = rotations_of(values)
            elif each.animated == "scale":
                scales[rows] = values
            else:
                morph_weights.update(zip(each.nodes.tolist(), map(tuple, values.tolist()), strict=True))
        transforms[:, :3, :3] = rotations * scales[:, None, :]
        free = ~self.fixed[nodes]
        return RigSample(nodes[free], transforms[free], morph_weights)

    def transform_of(self, node: int, sample: RigSample) -> Floats:
        """To its parent, as the file and its animations have it."""
        row = np.searchsorted(sample.nodes, node)
        return (
            sample.transforms[row]
            if row < len(sample.nodes) and sample.nodes[row] == node
            else self.rest[node]
        )
