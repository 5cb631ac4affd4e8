"""Parts of known dimensions, tessellated or scanned, at random poses."""

from itertools import pairwise

import numpy as np

import viewer
from viewer.geometry.transforms import rotation, transform_points, translation


def arc(centre, radius, start, stop, steps):
    angles = np.radians(np.linspace(start, stop, steps + 1))
    return [*(centre + radius * np.column_stack([np.cos(angles), np.sin(angles)]))]


def resampled(profile, spacing):
    """With points added, so that no side is longer than `spacing`."""
    profile = np.array(profile, float)
    sides = [
        np.linspace(a, b, int(np.ceil(np.linalg.norm(b - a) / spacing)), endpoint=False)
        for a, b in pairwise(profile)
    ]
    return np.vstack([*sides, profile[-1:]])


def grid(points):
    """The vertices and triangles of a grid of points (rows, columns, 3)."""
    numbers = np.arange(points[..., 0].size).reshape(points.shape[:2])
    a, b, c, d = numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]
    return points.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def revolved(profile, sides, degrees=360):
    """An anticlockwise profile of (radius, z), turned about z."""
    radii, heights = np.array(profile, float).T
    angles = np.radians(np.linspace(0, degrees, sides + 1) % 360)[:, None]
    return grid(np.stack([radii * np.cos(angles), radii * np.sin(angles), heights + 0 * angles], axis=-1))


def extruded(outline, height, layers=1):
    """A convex anticlockwise outline, with both ends closed by fans."""
    ring, count = np.array([*outline, outline[0]], float), len(outline)
    heights = np.linspace(0, height, layers + 1)
    vertices, faces = grid(np.dstack([ring[:, None].repeat(layers + 1, 1), np.tile(heights, (count + 1, 1))]))
    fan = np.array([(0, k, k + 1) for k in range(1, count - 1)]) * (layers + 1)
    return vertices, np.vstack([faces, fan[:, ::-1], fan + layers])


def rounded_rectangle(width, depth, radius, steps):
    x, y = width / 2 - radius, depth / 2 - radius
    centres = [(x, y), (-x, y), (-x, -y), (x, -y)]
    return [
        each for k, centre in enumerate(centres) for each in arc(centre, radius, 90 * k, 90 * k + 90, steps)
    ]


def bushing(steps):
    """A ⌀10 bore, 20 deep, with a 90° countersink; ⌀40 outside with an R4 round; a shallow taper below."""
    return [(5, 0), (19, 0), (20, 5), *arc((16, 19), 4, 0, 90, steps), (8, 23), (5, 20), (5, 0)]


BUSHING = {
    "bore": ((5, 9), {"kind": "cylinder", "radius": 5, "length": 20, "concave": True, "point": (0, 0, 10)}),
    "outside": ((20, 12), {"kind": "cylinder", "radius": 20, "concave": False}),
    "countersink": ((6.5, 21.5), {"kind": "cone", "cone_degrees": 90, "radius": 8, "point": (0, 0, 15)}),
    "taper": ((19.5, 2.5), {"kind": "cone", "cone_degrees": 2 * np.degrees(np.arctan(0.2))}),
    "round": ((18.9, 21.8), {"kind": "torus", "radius": 16, "minor_radius": 4, "point": (0, 0, 19)}),
    "top": ((12, 23), {"kind": "plane", "point": (0, 0, 23), "axis": (0, 0, 1)}),
    "bottom": ((12, 0), {"kind": "plane", "point": (0, 0, 0), "axis": (0, 0, -1)}),
}
"""A place (radius, z) on each face, and what is there."""


class Posed:
    """A mesh whose vertices are turned and moved at random, as a file would hold them."""

    def __init__(self, vertices, faces=None, seed=0, noise=0.0, soup=False, store=np.asarray):
        self.random = random = np.random.default_rng(seed)
        self.pose = translation(random.uniform(-30, 30, 3)) @ rotation(
            random.normal(size=3), random.uniform(0, 360)
        )
        distinct, rows = np.unique(vertices, axis=0, return_inverse=True)
        vertices = store(transform_points(self.pose, distinct + random.normal(0, noise, distinct.shape)))
        faces = None if faces is None else rows[faces]
        if soup:
            vertices = vertices[random.permutation(faces)].reshape(-1, 3)
            faces = np.arange(len(vertices)).reshape(-1, 3)
        self.scene = viewer.Scene()
        self.scene.add(viewer.Mesh(vertices, faces), "part")
        self.picker = viewer.Picker(self.scene)

    def world(self, *point):
        return transform_points(self.pose, point)

    def hit(self, *point):
        return self.picker.closest(self.world(*point))

    def feature(self, *point):
        return self.picker.feature_at(self.hit(*point))

    def feature_on_profile(self, radius, z):
        angle = self.random.uniform(0, 2 * np.pi)
        return self.feature(radius * np.cos(angle), radius * np.sin(angle), z)
