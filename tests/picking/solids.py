"""Small meshes and scenes with known answers."""

import numpy as np

import viewer

DOWN = (0, 0, -1)
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float), [[0, 1, 2], [0, 2, 3]]


def square(**attributes):
    """The unit square at z = 0, facing +z."""
    return viewer.Mesh(*SQUARE, **attributes)


def scene_of(shape, *transforms):
    scene = viewer.Scene()
    for transform in transforms or [None]:
        scene.add(shape, transform=transform)
    return scene


def picker_of(shape, *transforms):
    return viewer.Picker(scene_of(shape, *transforms))


def closed_blob(seed, splits=3):
    """Vertices and faces of a closed, uneven surface, all of which can be seen from the origin."""
    vertices = np.concatenate([np.eye(3), -np.eye(3)]).tolist()
    faces = [(0, 1, 2), (1, 3, 2), (3, 4, 2), (4, 0, 2), (1, 0, 5), (3, 1, 5), (4, 3, 5), (0, 4, 5)]
    middles = {}

    def middle(a, b):
        if (key := frozenset((a, b))) not in middles:
            middles[key] = len(vertices)
            vertices.append(np.add(vertices[a], vertices[b]) / 2)
        return middles[key]

    for _ in range(splits):
        split = [(a, b, c, middle(a, b), middle(b, c), middle(c, a)) for a, b, c in faces]
        faces = [face for a, b, c, p, q, r in split for face in ((a, p, r), (p, b, q), (r, q, c), (p, q, r))]
    radii = np.random.default_rng(seed).uniform(0.98, 1.02, (len(vertices), 1))
    return vertices * radii / np.linalg.norm(vertices, axis=1, keepdims=True), np.array(faces)


def accelerator_of(picker):
    with picker.reading() as accelerator:
        return accelerator
