"""The joints that move the hits of a batch, and their weights."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.picking.hits.surface_points import Runs
from viewer.scene.shapes.deformer import Influences
from viewer.scene.shapes.mesh import Mesh


class JointList(NamedTuple):
    """The joints of some shapes. All batches on those shapes can be written in its terms."""

    names: tuple[str, ...]
    most: int
    """A bound on the joints that move one point."""

    @classmethod
    def of(cls, shapes: Iterable[object]) -> "JointList":
        skins = dict.fromkeys(
            each.influences for each in shapes if isinstance(each, Mesh) and each.influences
        )
        names = dict.fromkeys(name for each in skins for name in each.names)
        return cls(tuple(names), max((each.most_at_a_point for each in skins), default=0))


class JointWeights(NamedTuple):
    joints: Ints
    """(n, k), the heaviest first: places in `names`, and -1 after a hit's last joint."""
    weights: Floats
    """(n, k), and NaN after it."""
    names: tuple[str, ...]

    @property
    def joint_names(self) -> NDArray[Any]:
        return np.array([*self.names, None], object)[self.joints]

    def columns(self) -> dict[str, NDArray[Any]]:
        """For a table: `joint_0`, `weight_0`, `joint_1` and so on."""
        columns: dict[str, NDArray[Any]] = {}
        for rank, (names, weights) in enumerate(zip(self.joint_names.T, self.weights.T, strict=True)):
            columns |= {f"joint_{rank}": names, f"weight_{rank}": weights}
        return columns


def joint_weights(runs: Runs, count: int, listed: JointList) -> JointWeights:
    joints, weights = np.full((count, listed.most), -1, np.int32), np.full((count, listed.most), np.nan)
    places = {name: place for place, name in enumerate(listed.names)}
    renumberings: dict[Influences, Ints] = {}
    for points, rays in runs:
        if (found := points.influences()) is None:
            continue
        if (skin := points.mesh.influences) not in renumberings:
            renumberings[skin] = np.array([*(places[name] for name in skin.names), -1])
        width = found[0].shape[1]
        joints[rays, :width], weights[rays, :width] = renumberings[skin][found[0]], found[1]
    return JointWeights(joints, weights, listed.names)
