"""Seeded meshes and rays, even and uneven."""

from dataclasses import dataclass
from functools import partial

import numpy as np

import viewer
from viewer.geometry.transforms import rotation, transform_points


@dataclass
class Model:
    """`parts` are (vertices, faces) in the world. Rays are aimed at the sphere of `centre` and `radius`."""

    parts: list
    centre: tuple = (0, 0, 0)
    radius: float = 1.1

    def merged(self):
        if len(self.parts) == 1:
            return self.parts[0]
        firsts = np.cumsum([0, *(len(vertices) for vertices, _ in self.parts)])
        faces = [faces + first for (_, faces), first in zip(self.parts, firsts, strict=False)]
        return np.concatenate([vertices for vertices, _ in self.parts]), np.concatenate(faces)


def grid_faces(rows, columns):
    """Two triangles for each cell of a grid of rows + 1 rings of `columns` vertices."""
    i, j = np.meshgrid(np.arange(columns), np.arange(rows))
    a, b = j * columns + i, j * columns + (i + 1) % columns
    return np.stack([a, a + columns, b, b, a + columns, b + columns], -1).reshape(-1, 3)


def bumpy_sphere(triangles):
    """A closed surface, in float64 and int64 as numpy and trimesh give them."""
    side = round((triangles / 2) ** 0.5)
    u, v = np.meshgrid(np.arange(side) * 2 * np.pi / side, np.linspace(0, np.pi, side + 1))
    radius = 1 + 0.1 * np.sin(7 * u) * np.sin(9 * v)
    vertices = radius[..., None] * np.stack([np.sin(v) * np.cos(u), np.sin(v) * np.sin(u), np.cos(v)], -1)
    return vertices.reshape(-1, 3), grid_faces(side, side)


def even(triangles=1_000_000):
    return Model([bumpy_sphere(triangles)])


def shuffled():
    vertices, faces = bumpy_sphere(1_000_000)
    random = np.random.default_rng(1)
    places = random.permutation(len(vertices))
    return Model([(vertices[np.argsort(places)], random.permutation(places[faces]))])


def on_a_floor():
    floor = np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]]) * 1000.0 + (300, -1.2, 100)
    return Model([Model([bumpy_sphere(1_000_000), (floor, np.array([[0, 1, 2], [0, 2, 3]]))]).merged()])


def thin():
    """Pipes as CAD programs cut them: each triangle runs the whole length. One in ten lies askew."""
    random, sides, parts = np.random.default_rng(2), 256, []
    angles = np.arange(sides) * 2 * np.pi / sides
    for number in range(500):
        radius, half = random.uniform(0.005, 0.03), random.uniform(0.05, 0.5)
        rings = [(0, -half), (radius, -half), (radius, half), (0, half)]
        pipe = np.concatenate(
            [np.c_[r * np.cos(angles), r * np.sin(angles), np.full(sides, z)] for r, z in rings]
        )
        turn = (
            rotation(random.normal(size=3), 50) if number % 10 == 0 else rotation(np.eye(3)[number % 3], 90)
        )
        faces = grid_faces(3, sides)
        faces = np.concatenate(
            [faces[1 : 2 * sides : 2], faces[2 * sides : 4 * sides], faces[4 * sides :: 2]]
        )
        parts.append((transform_points(turn, pipe) + random.uniform(-0.6, 0.6, 3), faces))
    return Model([Model(parts).merged()])


def small_meshes(count=5000):
    random, (vertices, faces) = np.random.default_rng(3), bumpy_sphere(200)
    sizes, places = random.uniform(0.005, 0.03, (count, 3)), random.uniform(-0.7, 0.7, (count, 3))
    return Model([(vertices * size + place, faces.copy()) for size, place in zip(sizes, places, strict=True)])


def at_one_place(count=100):
    random, (vertices, faces) = np.random.default_rng(4), bumpy_sphere(2000)
    turns = rotation(random.normal(size=(count, 3)), random.uniform(0, 360, count))
    return Model([(transform_points(turn, vertices), faces.copy()) for turn in turns])


def aligned_scans(count=12):
    random, (vertices, faces) = np.random.default_rng(9), bumpy_sphere(50_000)
    return Model([(vertices + shift, faces.copy()) for shift in random.normal(0, 0.003, (count, 3))])


def from_file(path):
    scene = viewer.load(path)
    meshes = [(each, each.shape) for each in scene if len(getattr(each.shape, "triangles", ()))]
    parts = [
        (transform_points(each.world_from_object, mesh.vertices), mesh.triangles) for each, mesh in meshes
    ]
    low, high = scene.bounds
    return Model(parts, (low + high) / 2, 0.4 * np.linalg.norm(high - low))


def models(options, large=False):
    """Each chosen input's name, and a function that makes it."""
    makers = {"1M even": even}
    if large:
        makers["10M even"] = partial(even, 10_000_000)
    makers |= {
        "1M shuffled": shuffled,
        "1M on a floor 1000x its size": on_a_floor,
        "0.5M long and thin": thin,
        "5,000 meshes of 200": small_meshes,
        "100 meshes of 2,000 at one place": at_one_place,
        "12 aligned scans of 50,000": aligned_scans,
    }
    makers |= {path.name: partial(from_file, path) for path in options.models}
    return [(name, make) for name, make in makers.items() if options.only in name]


def camera_for(model):
    return viewer.Camera(model.centre + model.radius * np.array([1.2, 1.0, 2.3]), model.centre, fov=45)


def camera_rays(model, side=1000):
    """Rows of origin and unit direction, in reading order."""
    origins, directions = camera_for(model).rays(
        np.indices((side, side))[::-1].transpose(1, 2, 0), (side, side)
    )
    return _rays(origins.reshape(-1, 3), directions.reshape(-1, 3))


def scattered_rays(model, count=1_000_000):
    """From all around, toward random points inside."""
    random = np.random.default_rng(5)
    origins = random.normal(size=(count, 3))
    origins *= 3 * model.radius / np.linalg.norm(origins, axis=1, keepdims=True)
    return _rays(origins + model.centre, random.uniform(-0.6, 0.6, (count, 3)) * model.radius - origins)


def _rays(origins, directions):
    return np.ascontiguousarray(origins), directions / np.linalg.norm(directions, axis=1, keepdims=True)
