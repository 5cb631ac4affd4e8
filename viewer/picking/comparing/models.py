"""An object with its descendants, as they stand at one moment."""

from dataclasses import dataclass

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.transforms import transform_points
from viewer.scene.comparison import underived
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape

_COARSE_VERTICES = 1000
"""Fewer vertices than this are corners of a design, which say little of where its faces lie."""
_COARSE_SAMPLES = 5000


@dataclass(frozen=True, eq=False)
class PlacedModel:
    objects: Ints
    shapes: tuple[Shape, ...]
    world_from_object: Floats

    @classmethod
    def of(cls, scene: Scene, number: int) -> "PlacedModel":
        with scene.lock:
            objects = np.sort(scene.with_descendants([number]))
            objects = objects[scene.shape_ids[objects] >= 0]
            shapes = tuple(underived(scene.shapes[slot]) for slot in scene.shape_ids[objects].tolist())
            return cls(objects, shapes, scene.world_from_object[objects])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, PlacedModel)
            and self.shapes == other.shapes
            and np.array_equal(self.objects, other.objects)
            and np.array_equal(self.world_from_object, other.world_from_object)
        )

    def meshes(self) -> list[tuple[int, Mesh, Floats]]:
        rows = zip(self.objects.tolist(), self.shapes, self.world_from_object, strict=True)
        return [(number, shape, matrix) for number, shape, matrix in rows if isinstance(shape, Mesh)]

    def samples(self, count: int, by_area: bool = False) -> Floats:
        """Up to `count` world points in random order: the scan's own vertices, or points on a coarse mesh."""
        random, meshes = np.random.default_rng(0), self.meshes()
        sizes: list[Floats] = [np.ones(1) * len(mesh.vertices) for _, mesh, _ in meshes]
        by_area = (by_area or int(np.sum(sizes)) < _COARSE_VERTICES) and all(
            len(each[1].triangles) for each in meshes
        )
        if by_area:
            sizes = [_areas(mesh, matrix) for _, mesh, matrix in meshes]
            count = min(count, _COARSE_SAMPLES)
        total = sum(each.sum() for each in sizes)
        found: list[Floats] = [np.empty((0, 3))]
        for (_, mesh, matrix), size in zip(meshes, sizes, strict=True):
            if not size.any():
                continue
            share = int(np.ceil(count * size.sum() / total))
            if by_area:
                corners = mesh.vertices[mesh.triangles[random.choice(len(size), share, p=size / size.sum())]]
                local = np.einsum("ij,ijk->ik", random.dirichlet((1, 1, 1), share), corners)
            else:
                rows = random.choice(len(mesh.vertices), min(share, len(mesh.vertices)), False)
                local = mesh.vertices.take(rows, 0)
            found.append(transform_points(matrix, local))
        points = np.concatenate(found)
        if not np.isfinite(points).all():
            points = points[np.isfinite(points).all(axis=1)]
        return points if len(meshes) == 1 else points.take(random.permutation(len(points))[:count], 0)


def both_models(scan: SceneObject, reference: SceneObject) -> tuple[PlacedModel, PlacedModel]:
    if not isinstance(scan, SceneObject):
        raise TypeError(f"scan must be an object of a scene, not {type(scan).__name__}")
    scene = scan.scene
    numbers = scan.id, SceneObject.number_in(scene, reference, "reference")
    if any(one in scene.with_descendants([other]) for one, other in (numbers, numbers[::-1])):
        raise ValueError("the scan and the reference must be two objects, and neither may hold the other")
    models = PlacedModel.of(scene, numbers[0]), PlacedModel.of(scene, numbers[1])
    if not any(len(mesh.vertices) for _, mesh, _ in models[0].meshes()):
        raise ValueError(f'the scan "{scan.name}" has no vertices')
    if not models[1].shapes:
        raise ValueError(f'the reference "{reference.name}" has no shape')
    return models


def moved_transform(scene: Scene, number: int, motion: Floats) -> Floats:
    """The object's transform to its parent after a motion in the world."""
    world, parent = motion @ scene.world_from_object[number], scene.parents[number]
    return world if parent < 0 else np.linalg.solve(scene.world_from_object[parent], world)


def _areas(mesh: Mesh, world_from_object: Floats) -> Floats:
    a, b, c = transform_points(world_from_object, mesh.vertices)[mesh.triangles.T]
    return np.nan_to_num(np.linalg.norm(np.cross(b - a, c - a), axis=1), posinf=0)
