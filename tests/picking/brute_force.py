"""Every ray against every surface, by the schoolbook formulas and in world coordinates."""

import numpy as np

import viewer
from viewer.geometry.transforms import rotation, scaling, transform_points, translation


def crossings(scene, origin, direction):
    """(distance, object, triangle, front), nearest first. The triangle is None on a sphere."""
    direction = direction / np.linalg.norm(direction)
    found = []
    for each in scene:
        if each.shape is not None and scene.hittable[each.id]:
            intersect = _sphere if isinstance(each.shape, viewer.Sphere) else _triangles
            found += [(t, each.id, *rest) for t, *rest in intersect(each, origin, direction)]
    return sorted(
        crossing
        for crossing in found
        if crossing[0] >= 0
        and (crossing[3] or not scene.cull_backfaces)
        and all((origin + crossing[0] * direction - cut.point) @ cut.normal <= 0 for cut in scene.sections)
    )


def _triangles(placed, origin, direction):
    matrix = placed.world_from_object
    a, b, c = transform_points(matrix, placed.shape.vertices)[placed.shape.triangles].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    with np.errstate(all="ignore"):
        distances = np.vecdot(normals, a - origin) / (normals @ direction)
        points = origin + distances[:, None] * direction
        sides = [np.vecdot(np.cross(q - p, points - p), normals) for p, q in ((a, b), (b, c), (c, a))]
    fronts = (normals @ direction < 0) != (np.linalg.det(matrix) < 0)
    return [(distances[row], row, fronts[row]) for row in np.flatnonzero(np.min(sides, axis=0) >= 0)]


def _sphere(placed, origin, direction):
    inverse = np.linalg.inv(placed.world_from_object)
    start, step = transform_points(inverse, origin), inverse[:3, :3] @ direction
    roots = np.roots([step @ step, 2 * start @ step, start @ start - placed.shape.radius**2])
    return [(roots.min(), None, True), (roots.max(), None, False)] if np.isrealobj(roots) else []


def soup(random, count, dtype=np.float64):
    """Loose triangles of very different sizes."""
    sizes = 10 ** random.uniform(-2, 0, (count, 1, 1))
    corners = random.uniform(-1, 1, (count, 1, 3)) + sizes * random.normal(size=(count, 3, 3))
    return viewer.Mesh(corners.reshape(-1, 3).astype(dtype), np.arange(3 * count).reshape(-1, 3))


def placement(random):
    """Turned, stretched, sheared and, half the time, mirrored."""
    first, second = rotation(random.normal(size=(2, 3)), random.uniform(0, 360, 2))
    stretch = scaling(random.uniform(0.3, 1.5, 3) * random.choice([-1, 1], 3))
    return translation(random.uniform(-3, 3, 3)) @ first @ stretch @ second


def random_scene(random, count):
    shapes = [soup(random, 3), soup(random, 60, np.float32), soup(random, 300), viewer.Sphere(0.7), None]
    scene = viewer.Scene()
    for number in range(count):
        parent = scene[int(random.integers(number))] if number and random.random() < 0.2 else None
        scene.add(shapes[(number + 2) % len(shapes)], transform=placement(random), parent=parent)
    return scene


def random_rays(random, count, reach=3):
    """From inside and outside the scene, with directions of any length."""
    origins = random.normal(size=(count, 3)) * reach
    return origins, (random.uniform(-reach, reach, (count, 3)) - origins) * 10 ** random.uniform(
        -3, 3, (count, 1)
    )
