"""Runs the compiled walk over a scene's trees, a batch at a time."""

from collections.abc import Iterator
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.kernels.frustum import CROSSING
from viewer.kernels.gathering import NO_OBJECT, ROOM, Batch, Objects, gather
from viewer.kernels.heap import WAITING
from viewer.kernels.memory import address_of
from viewer.kernels.sources import SOURCE
from viewer.picking.sight import Sight
from viewer.picking.trees import sources_of
from viewer.scene.mesh import ElementKind, Mesh
from viewer.scene.scene import Scene
from viewer.scene.sphere import Sphere

UNLIMITED: Ints = np.empty(0, np.int64)
_FIRST_BATCH, _LARGEST_BATCH = 64, 32768


class Catalogue:
    """Where the walk finds each shape's elements of one kind. A sphere lends it a fine mesh."""

    def __init__(self, scene: Scene, kind: ElementKind) -> None:
        self.is_sphere: Bools = np.array([isinstance(shape, Sphere) for shape in scene.shapes], bool)
        meshes = [shape if isinstance(shape, Mesh) else _unit_ball() for shape in scene.shapes]
        present = np.array([len(mesh.elements(kind)) > 0 for mesh in meshes], bool)
        self.with_spheres: Ints = np.where(present, np.cumsum(present) - 1, -1)
        self.without_spheres: Ints = np.where(self.is_sphere, -1, self.with_spheres)
        self.scales: Floats = np.array([getattr(shape, "radius", 1) for shape in scene.shapes], np.float64)
        self.sources = sources_of([mesh for mesh, has in zip(meshes, present, strict=True) if has], kind)

    def shown_count(self, scene: Scene) -> int:
        rows = self.with_spheres[scene.shape_ids[scene.shown & (scene.shape_ids >= 0)]]
        return int(self.sources["count"][rows[rows >= 0]].sum())


_catalogues: WeakKeyDictionary[Scene, dict[ElementKind, Catalogue]] = WeakKeyDictionary()


def catalogue_of(scene: Scene, kind: ElementKind) -> Catalogue:
    known = _catalogues.setdefault(scene, {})
    if kind not in known or len(known[kind].scales) != len(scene.shapes):
        known[kind] = Catalogue(scene, kind)
    return known[kind]


def batches(
    sight: Sight,
    kind: ElementKind,
    *,
    best_first: bool,
    spheres: bool = False,
    budgets: Ints = UNLIMITED,
    place_inside: bool = True,
) -> Iterator[tuple[Batch, float]]:
    """Ever larger batches of the elements in or near a sight, each with the least rank still to come."""
    scene, catalogue = sight.picker.scene, catalogue_of(sight.picker.scene, kind)
    if not len(catalogue.sources):
        return
    source_ids = catalogue.with_spheres if spheres else catalogue.without_spheres
    tree, top = sight.picker.object_tree(), np.zeros(1, SOURCE)
    top["nodes"], top["order"] = address_of(tree.nodes), address_of(tree.order)
    top["centre"][0, :3] = tree.centre
    columns = scene.world_from_object, scene.shown, scene.shape_ids
    culls = sight.culls and kind == "triangle"
    shapes = source_ids, catalogue.scales, catalogue.sources
    objects = Objects(top, *columns, *shapes, budgets, culls, place_inside)
    heap, matrix, waiting, size = np.empty(1024, WAITING), np.empty((3, 4)), 1, _FIRST_BATCH
    heap[0] = -np.inf if best_first else 0, NO_OBJECT, tree.root, CROSSING
    while waiting:
        rows, inside = np.empty((2, size), np.int64), np.empty(size, bool)
        batch = Batch(rows[0], rows[1], inside, np.empty((size, 3), np.int64), np.empty((size, 3, 3)))
        count, waiting = gather(
            sight.frustum, sight.from_eye, sight.eye, objects, best_first, heap, waiting, batch, matrix
        )
        if waiting + ROOM > len(heap):
            heap = np.concatenate([heap, heap, heap, heap])
        if count:
            yield Batch(*(column[:count] for column in batch)), float(heap[0]["rank"]) if waiting else np.inf
            size = min(4 * size, _LARGEST_BATCH)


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
