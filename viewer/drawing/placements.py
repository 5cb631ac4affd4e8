"""Where each object stands and what colour it has, as the shaders read it. A moved object costs one row."""

import moderngl
import numpy as np

from viewer.drawing.pieces import packed
from viewer.drawing.programs import Owner
from viewer.drawing.view import View
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.scene import Scene

_ROWS_ACROSS = 1024
_DRIFT = 64
"""How many picture heights the view may travel before the origin follows it."""


class Placements(Owner):
    """Rows count in `length`s from `origin`, which stays near the view so that float32 is enough."""

    def __init__(self, ctx: moderngl.Context, scene: Scene, frames: Floats) -> None:
        super().__init__()
        self._scene, self._frames, self._revision = scene, frames, -1
        count, lines = len(scene), len(scene) // _ROWS_ACROSS + 1
        self.origin: Floats = np.zeros(3)
        self.length = 1.0
        self.rows = np.zeros((lines * _ROWS_ACROSS, 4, 4), np.float32)
        """As placement.glsl reads them. The matrix starts from the shape's unit ball."""
        self.centres = np.zeros((3, count), np.float32)
        self.radii = np.zeros(count, np.float32)
        self.drawn, self.mirrored, self.translucent = np.zeros((3, count), bool)
        self._world_centres = np.zeros((count, 3))
        self._stale_lines = range(lines)
        self._texture = self.own(ctx.texture((4 * _ROWS_ACROSS, lines), 4, dtype="f4"))
        self._texture.filter = moderngl.NEAREST, moderngl.NEAREST

    def update(self, view: View) -> None:
        changed = self._scene.journal.changed_since(self._revision)
        self._revision = self._scene.journal.revision
        if changed is None or not 1e-4 < view.unit / self.length < 1e4:
            self.origin, self.length = view.anchor, view.unit
            self._place(np.arange(len(self.radii)))
        elif len(changed):
            self._place(changed[changed < len(self.radii)])
        if np.abs(view.anchor - self.origin).max() > _DRIFT * view.unit:
            self.centre_on(view)

    def centre_on(self, view: View) -> None:
        if (self.origin != view.anchor).any():
            self.origin = view.anchor
            self._shift(slice(0, len(self.radii)))
            self._stale_lines = range(self._texture.height)

    @property
    def texture(self) -> moderngl.Texture:
        """Brought up to date only when read: instancing does without it."""
        if lines := self._stale_lines:
            rows = self.rows[lines.start * _ROWS_ACROSS : lines.stop * _ROWS_ACROSS]
            self._texture.write(rows, (0, lines.start, self._texture.width, len(lines)))
            self._stale_lines = range(0)
        return self._texture

    def _place(self, objects: Ints) -> None:
        if not len(objects):
            return
        scene = self._scene
        frames, world = self._frames[scene.shape_ids[objects]], scene.world_from_object[objects]
        self._world_centres[objects] = (
            np.einsum("nij,nj->ni", world[:, :3, :3], frames[:, :3]) + world[:, :3, 3]
        )
        axes = np.ascontiguousarray(world[:, :3, :3].T) * (frames[:, 3] / self.length)
        volumes = (axes[0] * np.cross(axes[1], axes[2], axis=0)).sum(axis=0)
        # The largest row sum of this product bounds the square of the largest stretch.
        stretches = np.abs(np.einsum("ikn,jkn->ijn", axes, axes)).sum(axis=1).max(axis=0)
        flat = np.flatnonzero(np.abs(volumes) <= 1e-12 * stretches**1.5)
        axes[..., flat], volumes[flat] = _thickened(axes[..., flat].T).T, 1
        colors = scene.colors[objects]
        own = ~np.isnan(colors[:, 0])
        paints = np.zeros((len(objects), 4), np.float32)
        paints[:, 0], paints[:, 1], paints[:, 2] = (
            -1,
            np.where(own, colors[:, 3], 1),
            objects + 1,
        )
        paints[own, 0] = packed(colors[own])
        with np.errstate(over="ignore"):
            self.rows[objects, :3, :3], self.rows[objects, 3] = axes.T, paints
            self.radii[objects] = np.sqrt(stretches)
        self.drawn[objects], self.mirrored[objects] = scene.shown[objects] & (stretches > 0), volumes < 0
        self.translucent[objects] = paints[:, 1] < 1
        self._shift(objects)
        lines = [objects.min() // _ROWS_ACROSS, objects.max() // _ROWS_ACROSS]
        lines += [self._stale_lines[0], self._stale_lines[-1]] if self._stale_lines else []
        self._stale_lines = range(min(lines), max(lines) + 1)

    def _shift(self, objects: Ints | slice) -> None:
        with np.errstate(over="ignore"):
            centres = ((self._world_centres[objects] - self.origin) / self.length).astype(np.float32)
        self.rows[objects, :3, 3], self.centres[:, objects] = centres, centres.T


def _thickened(matrices: Floats) -> Floats:
    """A flattened object is hit, so it gets an inverse, and a front that lies before its back."""
    left, stretches, right = np.linalg.svd(np.nan_to_num(matrices))
    stretches[:, 2] = 1e-4 * stretches[:, 1] * np.linalg.det(left) * np.linalg.det(right)
    return left * stretches[:, None] @ right
