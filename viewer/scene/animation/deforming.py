"""Which objects need another mesh for their pose, and those meshes. Objects in one pose share one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.scene.animation.joint_matrices import joint_matrices
from viewer.scene.animation.placed_rig import PlacedRig
from viewer.scene.animation.rig import DeformedNode
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.deformer import Deformation
from viewer.scene.shapes.mesh import Mesh


class WantedPoses:
    """The poses that some objects' meshes should be in. Their skins have equally many joints, or none."""

    def __init__(self, scene: Hierarchy, uses: Sequence[tuple[int, PlacedRig, DeformedNode]]) -> None:
        """Each use is an object, and the rig and the node whose mesh it shows."""
        self._scene, self._numbers = scene, [number for number, _, _ in uses]
        self._samples = [placed.sample for _, placed, _ in uses]
        self._weights = [placed.morph_weights(deformed) for _, placed, deformed in uses]
        skins = [deformed.skin for _, _, deformed in uses if deformed.skin]
        self._skins = joint_matrices(scene, [placed for _, placed, _ in uses], skins) if skins else None
        is_stale = ~self._are_shown_by(self._meshes())
        self._stale = np.flatnonzero(is_stale & self._skins.is_defined if self._skins else is_stale)

    @property
    def stale_objects(self) -> Ints:
        """Those whose meshes are in another pose."""
        return np.take(self._numbers, self._stale)

    def posed_meshes(self) -> list[Mesh]:
        """One for each of `stale_objects`."""
        unposed = [mesh.unposed or mesh for mesh in self._meshes()]
        is_stored = self._are_shown_by(unposed).tolist()
        # The first of those that are likely to be in one pose is deformed, and the others are checked.
        keys = list(zip(unposed, self._samples, self._weights, strict=True))
        first_rows: dict[object, int] = {}
        firsts = [first_rows.setdefault(key, row) for row, key in enumerate(keys)]
        is_like_first = self._are_near(self._skins.matrices[firsts] if self._skins else None).tolist()
        sources = [firsts[row] if is_like_first[row] else row for row in self._stale.tolist()]
        made = {
            row: unposed[row] if is_stored[row] else self._posed(unposed[row], row) for row in set(sources)
        }
        return [made[row] for row in sources]

    def _meshes(self) -> list[Mesh]:
        shapes = self._scene.shapes
        return [shapes[slot] for slot in self._scene.shape_ids[self._numbers].tolist()]

    def _posed(self, unposed: Mesh, row: int) -> Mesh:
        assert unposed.deformation
        matrices = self._skins.matrices[row].copy() if self._skins else None
        return unposed.deformed(Deformation(unposed.deformation.deformer, self._weights[row], matrices))

    def _are_shown_by(self, meshes: Sequence[Mesh]) -> Bools:
        shown = [mesh.deformation for mesh in meshes if mesh.deformation]
        same_weights = [
            each.morph_weights == weights for each, weights in zip(shown, self._weights, strict=True)
        ]
        matrices = np.array([each.joint_matrices for each in shown]) if self._skins else None
        return self._are_near(matrices) & same_weights

    def _are_near(self, matrices: Floats | None) -> Bools:
        if self._skins is None or matrices is None:
            return np.ones(len(self._numbers), bool)
        with np.errstate(invalid="ignore"):
            is_near = np.abs(matrices - self._skins.matrices) <= self._skins.rounding
        return np.asarray(is_near.all(axis=(1, 2, 3)))


def wanted_poses(scene: Hierarchy, nodes: Iterable[tuple[PlacedRig, DeformedNode]]) -> Iterator[WantedPoses]:
    by_joint_count: dict[int, list[tuple[int, PlacedRig, DeformedNode]]] = defaultdict(list)
    shapes, slots = scene.shapes, scene.shape_ids
    for placed, deformed in nodes:
        for holder in deformed.holders:
            number = placed.objects.item(holder)
            mesh = shapes[slot] if number >= 0 and (slot := slots.item(number)) >= 0 else None
            # A program may have given the object a mesh of its own.
            if isinstance(mesh, Mesh) and mesh.deformation and mesh.deformation.deformer is deformed.deformer:
                count = len(deformed.skin.joints) if deformed.skin else 0
                by_joint_count[count].append((number, placed, deformed))
    return (WantedPoses(scene, uses) for uses in by_joint_count.values())
