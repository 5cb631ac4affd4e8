"""Scenes in pure colours, and ways to tell from a picture which object each pixel shows."""

import numpy as np

import viewer
from viewer.drawing.renderer import EMPTY
from viewer.geometry.transforms import rotation, scaling, translation
from viewer.scene.shapes import primitives as shapes
from viewer.scene.style import Style

SIZE = (240, 160)
HUES = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]])
FACING = viewer.Camera((0, 0, 5), ortho_height=2)
"""Sees x from -1.5 to 1.5 and y from -1 to 1."""
PLAIN = Style()


def hues_in(picture):
    """Each pixel's row in HUES, or -1 for the background."""
    pixels = picture.astype(int)
    code = (pixels > 0.62 * pixels.max(axis=2, keepdims=True)) @ (1, 2, 4)
    rows = np.full(8, -1)
    rows[HUES @ (1, 2, 4)] = range(len(HUES))
    return np.where(np.ptp(pixels, axis=2) > 28, rows[code], -1)


def away_from_outlines(labels, reach, step=1):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(labels, reach, "edge"), (2 * reach + 1,) * 2)
    windows = windows[step // 2 :: step, step // 2 :: step]
    return windows.min(axis=(2, 3)) == windows.max(axis=(2, 3))


def assert_drawn_is_picked(scene, camera, picture=None):
    """Object n must have the colour HUES[n % 6]. Returns the picked objects."""
    # Nine rays a pixel, so that slivers between the pixels' centres count as outlines.
    finely = viewer.Picker(scene).pick_many(camera, (3 * SIZE[0], 3 * SIZE[1])).object_id
    picked, inner = finely[1::3, 1::3], away_from_outlines(finely, 6, 3)
    drawn = hues_in(viewer.render(scene, camera, SIZE) if picture is None else picture)
    assert (picked[inner] >= 0).sum() > 300, "too little is in view"
    wrong = inner & (drawn != np.where(picked < 0, -1, picked % len(HUES)))
    assert not wrong.any(), f"{wrong.sum()} pixels differ, the first at row, column {np.argwhere(wrong)[0]}"
    return picked


def assembly(world=None):
    """Overlapping solids, two of them mirrored, a stretched sphere and an open sheet seen from behind."""
    scene, crate = viewer.Scene(), shapes.box()
    parts = [
        (shapes.torus(), rotation((1, 0, 0), 60)),
        (viewer.Sphere(0.5), translation((0.3, 0, 0.2)) @ rotation((0, 0, 1), 30) @ scaling((-1.6, 0.8, 1))),
        (crate, translation((-1.2, 0.3, 0)) @ rotation((1, 1, 0), 40)),
        (crate, translation((1.3, -0.4, 0.1)) @ rotation((0, 1, 1), 25) @ scaling((1, -1, 1))),
        (shapes.plane((1.5, 1.1)), translation((0.5, 0.9, 0.6)) @ rotation((1, 0, 0), -80)),
        (shapes.cone(), translation((-0.6, -0.8, 0.5))),
    ]
    for (shape, matrix), hue in zip(parts, HUES, strict=True):
        scene.add(shape, transform=matrix if world is None else world @ matrix, color=hue)
    return scene


def square(**details):
    corners = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
    return viewer.Mesh(corners, [[0, 1, 2, 3]], **details)


def scene_of(shape, **placing):
    scene = viewer.Scene()
    scene.add(shape, **placing)
    return scene


class Easel:
    """A renderer on an offscreen framebuffer."""

    def __init__(self, screen, renderer):
        self.screen, self.renderer = screen, renderer

    def draw(self, scene, camera, style=PLAIN, selection=EMPTY, hover=EMPTY, moving=False):
        target = self.screen.framebuffer
        return self.renderer.draw(target, scene, camera, target.size, style, selection, hover, moving)

    def finished(self, *arguments, **keywords):
        while self.draw(*arguments, **keywords):
            pass
        assert self.screen.ctx.error == "GL_NO_ERROR"
        return self.screen.read()
