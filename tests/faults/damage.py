"""Seeded damage to sound meshes, and a brute force that reads their faults from the polygons alone."""

from collections import Counter, defaultdict

import numpy as np


def ring(around=24, across=12, quads=False):
    """The vertices and the outward polygons of a torus."""
    u, v = np.meshgrid(np.arange(around) / around, np.arange(across) / across, indexing="ij")
    u, v = 2 * np.pi * u.ravel(), 2 * np.pi * v.ravel()
    radius = 2 + 0.7 * np.cos(v)
    vertices = np.column_stack([radius * np.cos(u), radius * np.sin(u), 0.7 * np.sin(v)])
    cells = [
        [(i + di) % around * across + (j + dj) % across for di, dj in ((0, 0), (1, 0), (1, 1), (0, 1))]
        for i in range(around)
        for j in range(across)
    ]
    return vertices, cells if quads else [half for a, b, c, d in cells for half in ([a, b, c], [a, c, d])]


def damaged(seed, quads, welded):
    """Vertices, shuffled polygons, and the numbers of those that run against the ring's outside."""
    random = np.random.default_rng(seed)
    vertices, sound = ring(quads=quads)
    points = list(vertices)
    faces = [(face, False) for face in sound]
    some = iter(random.permutation(len(faces)).tolist())

    def chosen(most):
        return [next(some) for _ in range(random.integers(most + 1))]

    for at in chosen(30):
        faces[at] = sound[at][::-1], True
    for at in chosen(20):
        for _ in range(random.integers(1, 3)):
            turned = bool(random.integers(2))
            faces.append((np.roll(sound[at], random.integers(4)).tolist()[:: -1 if turned else 1], turned))
    for at in chosen(3):  # a fin
        points.append(vertices[sound[at][0]] * 1.3 + 0.1)
        faces.append(([*sound[at][:2], len(points) - 1], False))
    for at in chosen(3):  # a needle along an edge
        points.append(vertices[sound[at][:2]].mean(axis=0))
        faces.append(([*sound[at][:2], len(points) - 1], False))
    for at in chosen(3):
        faces.append(([sound[at][0], sound[at][1], sound[at][1]], False))
    holes = chosen(4) if seed % 2 else []
    faces = [faces[at] for at in random.permutation(len(faces)) if at not in holes]

    points, polygons = np.array(points), [face for face, _ in faces]
    if not welded:
        corners = iter(range(sum(map(len, polygons))))
        points, polygons = points[np.concatenate(polygons)], [[next(corners) for _ in p] for p in polygons]
    return points, polygons, {number for number, (_, turned) in enumerate(faces) if turned}


def brute_force(vertices, polygons):
    """All but the flipped faces, by their definitions."""
    found, seen, needles, users = defaultdict(set), set(), set(), defaultdict(list)
    for number, polygon in enumerate(polygons):
        corners = vertices[polygon]
        places = list(map(tuple, corners.tolist()))
        edges = [frozenset(pair) for pair in zip(places, places[1:] + places[:1], strict=True)]
        spokes = corners - corners[0]
        if np.linalg.norm(np.cross(spokes[:-1], spokes[1:]).sum(axis=0)) < 1e-5:
            found["degenerate"].add(number)
            needles.update(edges if len(set(places)) > 2 else ())
        elif (outline := frozenset(Counter(edges).items())) in seen:
            found["duplicate"].add(number)
        else:
            seen.add(outline)
            for edge in edges:
                users[edge].append(number)
    for edge, numbers in users.items():
        if len(numbers) > 2 or (len(numbers) == 1 and edge not in needles):
            found["open" if len(numbers) == 1 else "non_manifold"].update(numbers)
    return {kind: sorted(found[kind]) for kind in ("open", "duplicate", "non_manifold", "degenerate")}
