"""For queries other than rays: each shape's BLAS over its triangles, its lines or its points."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.memory import address_of
from viewer.picking.acceleration.blas_cache import blases_of
from viewer.picking.acceleration.scene_mirror import SceneMirror
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.shapes.topology import ElementKind
from viewer.scene.visibility.splats import is_cloud, splat_radius
from viewer.scene.visibility.spreads import splat_spreads


class ElementTable:
    """By shape slot. A sphere lends it a fine mesh. The shape table keeps the meshes alive."""

    def __init__(self, capacity: int, kind: ElementKind) -> None:
        self._kind = kind
        self.blases: NDArray[Any] = np.zeros(capacity, BLAS)
        self.scales: Floats = np.ones(capacity)
        """A factor on each BLAS's coordinates."""
        self.with_spheres: Ints = np.full(capacity, -1)
        """The slot itself, or -1 where it has no element of this kind."""
        self.without_spheres: Ints = np.full(capacity, -1)
        self.splat_radii: Floats = np.full(capacity, -1.0)
        """Among points: each cloud's `splat_radius`, and -1 for any other shape."""
        self.spreads: Ints = np.zeros(capacity, np.int64)
        """The address of each cloud's `splat_spreads` by point, which last as long as it does; or 0."""
        self.widest_spreads: Floats = np.ones(capacity)
        self.is_empty, self.stack_size = True, 0

    def update(self, shapes: NDArray[Any], slots: Iterable[int]) -> None:
        rows = np.fromiter(slots, np.intp)
        is_sphere = np.array([isinstance(shape, Sphere) for shape in shapes[rows]], bool)
        meshes = [shape if isinstance(shape, Mesh) else _unit_ball() for shape in shapes[rows]]
        present = np.array([len(mesh.elements(self._kind)) > 0 for mesh in meshes], bool)
        blases = blases_of([mesh for mesh, has in zip(meshes, present, strict=True) if has], self._kind)
        self.blases["count"][rows], self.blases[rows[present]] = 0, blases
        self.scales[rows] = [getattr(shape, "radius", 1) for shape in shapes[rows]]
        if self._kind == "point":
            self.splat_radii[rows] = [splat_radius(mesh) if is_cloud(mesh) else -1 for mesh in meshes]
            self.spreads[rows], self.widest_spreads[rows] = 0, 1
            for row in rows[self.splat_radii[rows] > 0]:
                if spreads := splat_spreads(shapes[row]):
                    self.spreads[row], self.widest_spreads[row] = address_of(spreads.by_point), spreads.widest
        self.with_spheres[rows] = np.where(present, rows, -1)
        self.without_spheres[rows] = np.where(present & ~is_sphere, rows, -1)
        self.is_empty = bool(self.with_spheres.max() < 0)
        self.stack_size = int(blases["stack_size"].max(initial=self.stack_size))

    def count_in(self, mirror: SceneMirror) -> int:
        """How many elements the objects that can be hit have."""
        return int(self.blases["count"][mirror.shape_ids[mirror.hittable & (mirror.shape_ids >= 0)]].sum())


@cache
def _unit_ball() -> Mesh:
    """A cube with finely divided sides, blown up. It lies within 0.2% of the sphere."""
    steps = 24
    ticks = np.tan(np.linspace(-1, 1, steps + 1) * np.pi / 4)
    side = np.stack([*np.meshgrid(ticks, ticks), np.ones((steps + 1, steps + 1))], axis=-1).reshape(-1, 3)
    sides = [np.roll(each, turn, axis=1) for each in (side, -side[:, [1, 0, 2]]) for turn in range(3)]
    firsts = np.arange(6 * len(side)).reshape(6, steps + 1, steps + 1)[:, :-1, :-1].reshape(-1, 1)
    triangles = firsts + np.array([0, 1, steps + 2, 0, steps + 2, steps + 1])
    vertices = np.concatenate(sides)
    return Mesh(vertices / np.linalg.norm(vertices, axis=1, keepdims=True), triangles.reshape(-1, 3))
