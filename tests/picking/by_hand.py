"""Seeded scenes, and slow plain answers about them that use no BVH and no kernel."""

import numpy as np

from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.section import Section
from viewer.scene.shapes.mesh import Mesh

SIZE = (160, 120)
FRONT_VIEWS = [Camera((0, 0, 5)), Camera((0, 0, 5), ortho_height=4)]


def scene_of(*shapes, transform=None):
    scene = Scene()
    for shape in shapes:
        scene.add(shape, transform=transform)
    return scene


def pixel_of(camera, point, size=SIZE):
    return camera.project(point, size)[0]


def sheet(steps, half=1.0, z=0.0):
    """A square of quads that faces +z."""
    ticks = np.linspace(-half, half, steps + 1)
    x, y = np.meshgrid(ticks, ticks)
    firsts = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    quads = firsts + np.array([0, 1, steps + 2, steps + 1])
    return Mesh(np.column_stack([x.ravel(), y.ravel(), np.full(x.size, z)]), quads)


def jumble(seed, marks=False):
    """Loose triangles, instanced, mirrored and hidden; by seed also cut, culled, tiny or far away."""
    random = np.random.default_rng(seed)
    place = [np.eye(4), translation((5e6, -3e6, 200)), scaling(1e-6)][seed % 3]
    corners = random.uniform(-1, 1, (14, 1, 3)) + random.normal(size=(14, 3, 3)) * random.uniform(
        0.03, 0.6, (14, 1, 1)
    )
    shapes = [
        Mesh(corners.reshape(-1, 3).astype(np.float32 if seed % 2 else float), np.arange(42).reshape(-1, 3))
    ]
    if marks:
        lines, points = np.arange(12).reshape(-1, 2), np.arange(12, 200)
        shapes.append(Mesh(random.uniform(-1.2, 1.2, (200, 3)), lines=lines, points=points))
    scene = Scene()
    for number in range(4):
        turned = rotation(random.normal(size=3), random.uniform(0, 360)) @ scaling((1, 0.8, (-1) ** number))
        for shape in shapes:
            moved = translation(random.uniform(-0.5, 0.5, 3))
            scene.add(shape, transform=place @ moved @ turned, visible=number != 2)
    scene.cull_backfaces = seed % 5 < 2
    scene.sections = [
        Section(transform_points(place, 0.5 * normal), normal)
        for normal in random.normal(size=(seed % 4 % 3, 3))
    ]
    eye = random.normal(size=3)
    eye *= (0.8 if seed % 7 == 3 else 4.5) / np.linalg.norm(eye)
    height = 4 * place[0, 0] if seed % 4 > 1 else None
    return scene, Camera(*transform_points(place, [eye, (0, 0, 0)]), ortho_height=height), random


def world_elements(scene, camera, kind="triangle"):
    """Object numbers, rows and corners of what is shown and not culled."""
    owners, rows, corners = [], [], []
    for part in scene:
        elements = part.shape.elements(kind)
        if scene.shown[part.id] and len(elements):
            placed = transform_points(part.world_from_object, part.shape.vertices[elements])
            kept = np.arange(len(elements))
            if scene.cull_backfaces and kind == "triangle":
                normals = np.cross(placed[:, 1] - placed[:, 0], placed[:, 2] - placed[:, 0])
                facing = (normals * _sight(camera, placed[:, 0])).sum(axis=1)
                kept = kept[facing * np.linalg.det(part.world_from_object) < 0]
            owners.append(np.full(len(kept), part.id)), rows.append(kept), corners.append(placed[kept])
    return np.concatenate(owners), np.concatenate(rows), np.concatenate(corners)


def drawn(scene, camera, points):
    """Neither cut away nor nearer than drawing starts."""
    kept = camera.project(points, SIZE)[1] >= camera.depth_range(scene.bounds)[0]
    for section in scene.sections:
        kept &= (points - section.point) @ section.normal <= 0
    return kept


def unhidden(scene, camera, points, slack=1e-6):
    seen, sights = drawn(scene, camera, points), _sight(camera, points)
    sights = sights / np.linalg.norm(sights, axis=-1, keepdims=True)
    for a, b, c in world_elements(scene, camera)[2]:
        normal = np.cross(b - a, c - a)
        along = ((a - points) @ normal) / (sights @ normal)
        met = points + along[..., None] * sights
        covered = along < -slack * camera.distance
        for start, end in ((a, b), (b, c), (c, a)):
            covered &= (met - start) @ np.cross(normal, end - start) >= 0
        seen[covered] &= ~drawn(scene, camera, met[covered])
    return seen


def winds_around(outline, pixels):
    """By the sum of the angles that the outline's edges span."""
    spokes = (np.asarray(outline) @ (1, 1j)) - (pixels @ (1, 1j))[..., None]
    return np.abs(np.angle(spokes * np.roll(spokes, 1, axis=-1).conj()).sum(axis=-1)) > np.pi


def weight_grid(steps):
    return np.array([(i, j, steps - i - j) for i in range(steps + 1) for j in range(steps + 1 - i)]) / steps


def _sight(camera, points):
    return (
        points - camera.eye if camera.ortho_height is None else np.broadcast_to(camera.basis[2], points.shape)
    )
