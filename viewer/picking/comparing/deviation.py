"""A scan's signed distance from its reference, as a field and as figures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Floats, read_only
from viewer.geometry.transforms import transform_points
from viewer.picking.comparing.models import PlacedModel, both_models
from viewer.progress import report
from viewer.scene.comparison import DEVIATION, ComparedPair, underived, with_deviation
from viewer.scene.fields.coloring import Coloring
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_BLOCK = 1 << 20
"""Points at a time, which bounds the memory. The more there are, the nearer each lies to the next."""
DeviationInputs = tuple[PlacedModel, PlacedModel, float | None]
_found_for = WeakKeyDictionary[Mesh, tuple[DeviationInputs, Floats]]()
"""By each mesh that has the field: what that was computed from, and the whole scan's values."""


@dataclass(frozen=True, eq=False)
class Comparison:
    deviation: Floats
    """For each of the scan's vertices, mesh after mesh: positive outside, NaN with no reference behind it."""
    tolerance: float | None = None

    @cached_property
    def _known(self) -> Floats:
        return self.deviation[~np.isnan(self.deviation)]

    @property
    def count(self) -> int:
        """The points that the figures are of."""
        return len(self._known)

    @property
    def unmatched(self) -> int:
        return len(self.deviation) - self.count

    @cached_property
    def mean(self) -> float:
        return float(self._known.mean()) if self.count else np.nan

    @cached_property
    def rms(self) -> float:
        return float(np.sqrt(self._known @ self._known / self.count)) if self.count else np.nan

    @cached_property
    def minimum(self) -> float:
        return float(self._known.min()) if self.count else np.nan

    @cached_property
    def maximum(self) -> float:
        return float(self._known.max()) if self.count else np.nan

    @property
    def worst(self) -> float:
        """The minimum or the maximum, whichever is farther from 0."""
        return max(self.maximum, self.minimum, key=abs)

    @cached_property
    def within(self) -> float | None:
        """The share that lies within the tolerance, if there is one."""
        if self.tolerance is None:
            return None
        return float(np.count_nonzero(np.abs(self._known) <= self.tolerance) / max(self.count, 1))

    def to_dict(self) -> dict[str, Any]:
        names = ("count", "unmatched", "mean", "rms", "minimum", "maximum", "worst", "tolerance", "within")
        return {name: value if (value := getattr(self, name)) == value else None for name in names}


def compare(
    scan: SceneObject, reference: SceneObject, *, tolerance: float | None = None, reach: float | None = None
) -> Comparison:
    """Give `scan` the field "deviation", and colour the scene by it."""
    models, scene = both_models(scan, reference), scan.scene
    pair = ComparedPair(scan.id, reference.id, tolerance, reach)
    comparison = Comparison(find_deviation(*models, reach), tolerance)
    with scene.lock:
        scene.comparison = pair
        show_deviation(scene, (*models, reach), comparison.deviation)
        scene.coloring = Coloring(DEVIATION)
    return comparison


def refresh_deviation(scene: Scene) -> Comparison | None:
    """Give the scan the field of `scene.comparison`, unless it has it. The colouring stays as it is."""
    if (pair := scene.comparison) is None:
        return None
    inputs = inputs_of(scene, pair)
    if (deviation := _shown_deviation(scene, inputs)) is None:
        show_deviation(scene, inputs, deviation := find_deviation(*inputs))
    return Comparison(deviation, pair.tolerance)


def inputs_of(scene: Scene, pair: ComparedPair) -> DeviationInputs:
    """All that the deviation depends on."""
    return PlacedModel.of(scene, pair.scan), PlacedModel.of(scene, pair.reference), pair.reach


def worst_place(scene: Scene) -> tuple[float, Floats] | None:
    """The deviation that is farthest from 0 and its world point, if the scan has the field."""
    if scene.comparison is None:
        return None
    inputs = inputs_of(scene, scene.comparison)
    deviation = _shown_deviation(scene, inputs)
    if deviation is None or np.isnan(deviation).all():
        return None
    row = vertex = int(np.nanargmax(np.abs(deviation)))
    for _, mesh, matrix in inputs[0].meshes():
        if vertex < len(mesh.vertices):
            return float(deviation[row]), transform_points(matrix, mesh.vertices[vertex])
        vertex -= len(mesh.vertices)
    return None


def _shown_deviation(scene: Scene, inputs: DeviationInputs) -> Floats | None:
    shapes = [scene.shape_of(number) for number, *_ in inputs[0].meshes()]
    if not shapes or any(underived(each) is each for each in shapes) or not isinstance(shapes[0], Mesh):
        return None
    found_for, deviation = _found_for.get(shapes[0], (None, None))
    return deviation if found_for == inputs else None


def find_deviation(scan: PlacedModel, model: PlacedModel, reach: float | None) -> Floats:
    from viewer.picking.comparing.reference import Reference  # The first picture must not wait for it.

    reference, meshes = Reference(model), scan.meshes()
    deviation, done = np.full(sum(len(mesh.vertices) for _, mesh, _ in meshes), np.nan), 0
    for _, mesh, matrix in meshes:
        for start in range(0, len(mesh.vertices), _BLOCK):
            report("Comparing", done / len(deviation))
            points = transform_points(matrix, mesh.vertices[start : start + _BLOCK])
            rows = slice(None) if np.isfinite(points).all() else np.isfinite(points).all(axis=1)
            deviation[done : done + len(points)][rows] = reference.deviation(points[rows], reach or np.inf)
            done += len(points)
    return read_only(deviation)


def show_deviation(scene: Scene, inputs: DeviationInputs, deviation: Floats) -> None:
    with scene.lock:
        scene.drop_deviation()
        start = 0
        for number, mesh, _ in inputs[0].meshes():
            derived = with_deviation(mesh, deviation[start : start + len(mesh.vertices)])
            _found_for[derived], start = (inputs, deviation), start + len(mesh.vertices)
            scene.set_shape(number, derived)
