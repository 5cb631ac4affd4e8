"""A simulation that is clicked while it runs: each click makes a ripple on a membrane."""

import numpy as np

import viewer

SIDE = 96

x, z = np.meshgrid(np.linspace(-1, 1, SIDE), np.linspace(-1, 1, SIDE))
rows = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
quads = np.stack([rows[:-1, :-1], rows[1:, :-1], rows[1:, 1:], rows[:-1, 1:]], axis=-1).reshape(-1, 4)
height, speed = np.zeros_like(x), np.zeros_like(x)


def vertices():
    return np.stack([x, height, z], axis=-1).reshape(-1, 3)


def ripple(hit):
    if hit:
        print(f"ripple at x={hit.point[0]:.3f} z={hit.point[2]:.3f} height={hit.data['height']:.4f}")
        speed[...] += 0.02 * np.exp(-((x - hit.point[0]) ** 2 + (z - hit.point[2]) ** 2) / 0.01)


def advance(damping):
    """One step of the wave equation, with the rim held still."""
    around = height[:-2, 1:-1] + height[2:, 1:-1] + height[1:-1, :-2] + height[1:-1, 2:]
    speed[1:-1, 1:-1] += 0.25 * (around - 4 * height[1:-1, 1:-1])
    speed[...] *= 1 - damping
    height[1:-1, 1:-1] += speed[1:-1, 1:-1]


scene = viewer.Scene()
membrane = scene.add(viewer.Mesh(vertices(), quads, vertex_data={"height": height.ravel()}), "membrane")
scene.color_by("height", colormap="coolwarm", limits=(-0.05, 0.05))

with viewer.Window(scene, viewer.Camera((0, 2.2, 2.4), (0, 0, 0)), on_pick=ripple) as window:
    damping = window.add_slider("Damping", 0.0, 0.05, 0.005)
    while window.step():
        advance(damping.value)
        # The faces stay, so the picker refits its BVH and the graphics card keeps its buffers.
        membrane.shape = membrane.shape.with_vertices(vertices()).with_data({"height": height.ravel()})
