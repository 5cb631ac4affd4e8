"""A few of a mesh's vertices, which later tell a mesh that moved from one written in another order.

A cloud, or the loose triangles of an STL file, has the same indices in any order.
"""

import math

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.scene.annotations.anchoring import tolerance_of
from viewer.scene.annotations.box_search import elements_near
from viewer.scene.annotations.types import Witness
from viewer.scene.shapes.mesh import Mesh

_SAMPLES = 24
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
_MOST_STRAIN = 0.75
"""Between neighbours in a deformed mesh. Those of a shuffled one part by several times their distance."""


def witness_of(mesh: Mesh, world_from_object: Floats) -> Witness:
    matrix, box, sample = (
        tuple(map(tuple, np.nan_to_num(each, posinf=0, neginf=0).tolist()))
        for each in (world_from_object[:3], mesh.bounds, _sample_of(mesh))
    )
    return Witness(matrix, (box[0], box[1]), sample)


def _sample_rows(count: int) -> Ints:
    """Spread evenly, but in step with no grid."""
    if count <= _SAMPLES:
        return np.arange(count)
    return np.sort((np.arange(_SAMPLES) * _GOLDEN_RATIO % 1 * count).astype(np.int64))


def _sample_of(mesh: Mesh) -> Floats:
    return np.nan_to_num(
        mesh.vertices[_sample_rows(len(mesh.vertices))].astype(np.float64), posinf=0, neginf=0
    )


def has_loose_elements(mesh: Mesh) -> bool:
    """Whether its indices say nothing of the order of its elements."""
    return (
        not len(mesh.triangles) + len(mesh.lines)
        or len(mesh.vertices) == mesh.triangles.size + mesh.lines.size
    )


def has_separate_pieces(triangles: Ints) -> bool:
    """Whether the triangles up to some row all use lower vertices than those after it."""
    first, second, third = triangles.T
    highest_before = np.maximum.accumulate(np.maximum(np.maximum(first, second), third)[:-1])
    lowest_after = np.minimum.accumulate(np.minimum(np.minimum(first, second), third)[:0:-1])[::-1]
    return bool((highest_before < lowest_after).any())


class SampleComparison:
    """A mesh beside the witness of an earlier one with the same topology, each in its own coordinates."""

    def __init__(self, witness: Witness, mesh: Mesh) -> None:
        self._mesh, self._was, self._now = mesh, np.reshape(witness.sample, (-1, 3)), _sample_of(mesh)
        self._reach = 2 * float(tolerance_of(mesh.bounds))
        if self._was.shape != self._now.shape:
            raise ValueError("a `sample` does not fit the `topology` that it is stored with")
        self._moved = np.linalg.norm(self._was - self._now, axis=1) > self._reach
        self._centres = self._was.mean(axis=0), self._now.mean(axis=0)
        self._offsets = self._was - self._centres[0], self._now - self._centres[1]
        self._is_reordered: bool | None = None

    def is_unchanged(self, was: Floats, now: Floats) -> bool:
        """Whether the sample and one further point lie where they lay."""
        return not self._moved.any() and math.dist(was, now) <= self._reach

    def is_affine(self, was: Floats, now: Floats) -> bool:
        """Whether one affine map takes the sample, and one further point, to where they are now."""
        before = np.vstack([self._was, was]) - self._centres[0]
        before, after = np.column_stack([before, np.ones(len(before))]), np.vstack([self._now, now])
        after = after - self._centres[1]
        misfit = before @ np.linalg.lstsq(before, after, rcond=None)[0] - after
        return bool(np.abs(misfit).max() <= self._reach)

    def keeps_order(self, was: Floats, now: Floats) -> bool:
        """Whether each vertex is still the same point of the surface, however that has deformed."""
        if self.is_reordered:
            return False
        return not has_loose_elements(self._mesh) or self.is_affine(was, now) or self.is_smooth(was, now)

    @property
    def is_reordered(self) -> bool:
        """Whether most of the vertices that seem to have moved are still there, under other numbers."""
        if self._is_reordered is None:
            moved, vertices = self._was[self._moved], self._mesh.vertices
            found, _ = elements_near(vertices, np.arange(len(vertices))[:, None], moved, self._reach)
            self._is_reordered = 2 * len(np.unique(found)) > len(moved)
        return self._is_reordered

    def is_smooth(self, was: Floats, now: Floats) -> bool:
        """Whether neighbours moved alike, once any turn and change of size of the whole is taken out."""
        before = np.vstack([self._offsets[0], was - self._centres[0]])
        after = np.vstack([self._offsets[1], now - self._centres[1]])
        gaps = np.linalg.norm(before[:, None] - before, axis=2)
        gaps[gaps <= self._reach] = np.inf
        neighbours, spacing = gaps.argmin(axis=1), gaps.min(axis=1)
        for moved in (after - before, after - before @ _similarity(before, after)):
            strain = np.linalg.norm(moved - moved[neighbours], axis=1) / spacing
            if np.median(strain) < _MOST_STRAIN and strain[-1] < 2 * _MOST_STRAIN:
                return True
        return False


def _similarity(before: Floats, after: Floats) -> Floats:
    """The turn (Kabsch 1976) and change of size that best take centred row vectors to others."""
    left, _, right = np.linalg.svd(before.T @ after)
    left[:, -1] *= np.sign(np.linalg.det(left @ right))
    return left @ right * (np.linalg.norm(after) / (np.linalg.norm(before) or 1))
