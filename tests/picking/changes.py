"""Random changes of every kind to a scene."""

import viewer
from tests.picking.brute_force import placement, soup


def change_at_random(scene, random, shapes=None):
    """One change. `shapes` makes a new shape."""
    shapes = shapes or (
        lambda: viewer.Sphere(0.5) if random.random() < 0.2 else soup(random, int(random.integers(1, 40)))
    )
    parts = list(scene)
    kind = random.integers(10) if parts else 0
    part, other = (parts[random.integers(len(parts))] if parts else None for _ in range(2))
    if kind <= 1:
        scene.add(shapes(), f"part {random.integers(4)}", placement(random), parent=other if kind else None)
    elif kind == 2:
        scene.add(part.shape, "twin", placement(random))
    elif kind == 3:
        scene.remove(part)
    elif kind == 4:
        part.name = f"part {random.integers(4)}"
    elif kind == 5:
        part.parent = None if other.id in scene.with_descendants([part.id]) else other
    elif kind == 6:
        part.shape = None if random.random() < 0.2 else shapes()
    elif kind == 7 and isinstance(mesh := part.shape, viewer.Mesh):
        part.shape = mesh.with_vertices(mesh.vertices + random.normal(size=mesh.vertices.shape) * 0.05)
    elif kind == 8:
        part.pickable, part.visible = random.random(2) < 0.7
    else:
        part.transform = placement(random)
