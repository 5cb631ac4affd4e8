"""References with known shapes, and scans of them at known poses."""

import numpy as np
import trimesh

import viewer
from viewer.geometry.transforms import rotation, transform_points, translation


def lump(splits=4):
    """A closed, smooth surface with no symmetry, about 2 across."""
    ball = trimesh.creation.icosphere(splits)
    x, y, z = ball.vertices.T
    radii = 1 + 0.2 * np.sin(3 * x + 1) * np.cos(2 * y) + 0.15 * np.sin(4 * z + x)
    return trimesh.Trimesh(ball.vertices * radii[:, None] * (1.3, 1, 0.8), ball.faces, process=False)


def sampled(mesh, count, noise=0.0, seed=0):
    points, faces = trimesh.sample.sample_surface(mesh, count, seed=seed)
    return points + mesh.face_normals[faces] * np.random.default_rng(seed).normal(0, noise, (count, 1))


def pose(seed, degrees, shift):
    random = np.random.default_rng(seed)
    return translation(random.normal(size=3) * shift) @ rotation(random.normal(size=3), degrees)


def scene_of(scan, reference, placement=None):
    scene = viewer.Scene()
    shapes = [
        viewer.Mesh(each) if isinstance(each, np.ndarray) else viewer.Mesh.of(each)
        for each in (scan, reference)
    ]
    return scene.add(shapes[0], "scan", placement), scene.add(shapes[1], "reference")


def error_of(scan, truth=None):
    """The farthest that a vertex lies from where it belongs."""
    points = scan.shape.vertices
    wanted = points if truth is None else transform_points(truth, points)
    return np.linalg.norm(transform_points(scan.world_from_object, points) - wanted, axis=1).max()
