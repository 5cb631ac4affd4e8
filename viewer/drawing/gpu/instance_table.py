"""Where each object stands and what colour it has, as the shaders read it. A moved object costs one row."""

from typing import Any

import moderngl
import numpy as np

from viewer.drawing.batching.submeshes import packed
from viewer.drawing.gpu.programs import Owner
from viewer.drawing.view import View
from viewer.geometry.arrays import Floats, Ints, in_blocks
from viewer.scene.events import PickableChanged, Renamed, VisibilityChanged
from viewer.scene.journal import NO_OBJECTS, objects_of
from viewer.scene.scene import Scene

_ROWS_ACROSS = 1024
_KEEPING_ROWS = VisibilityChanged, PickableChanged, Renamed
_DRIFT = 64
"""How many picture heights the view may travel before the origin follows it."""


class InstanceTable(Owner):
    """Rows count in `length`s from `origin`, which stays near the view so that float32 is enough."""

    def __init__(self, ctx: moderngl.Context, scene: Scene, frames: Floats) -> None:
        super().__init__()
        self._ctx, self._scene, self._revision = ctx, scene, -1
        self.origin: Floats = np.zeros(3)
        self.length = 1.0
        self.rows: Floats = np.zeros((0, 4, 4), np.float32)
        """As instance.glsl reads them. The matrix starts from the shape's unit ball."""
        self.centres: Floats = np.zeros((3, 0), np.float32)
        self.radii: Floats = np.zeros(0, np.float32)
        self.drawn, self.mirrored, self.translucent = np.zeros((3, 0), bool)
        self._world_centres = np.zeros((0, 3))
        self._stale_lines = range(0)
        self._texture: Any = None
        self._reframed = NO_OBJECTS
        self.set_frames(frames, NO_OBJECTS)

    def set_frames(self, frames: Floats, changed: Ints) -> None:
        """Each object's frame, of which those of `changed` are new."""
        self._frames, self._reframed = frames, np.concatenate([self._reframed, changed])
        if added := len(frames) - len(self.radii):
            self.centres = np.pad(self.centres, ((0, 0), (0, added)))
            self._world_centres = np.pad(self._world_centres, ((0, added), (0, 0)))
            flat = self.radii, self.drawn, self.mirrored, self.translucent
            self.radii, self.drawn, self.mirrored, self.translucent = (
                np.pad(each, (0, added)) for each in flat
            )
        if (lines := len(frames) // _ROWS_ACROSS + 1) * _ROWS_ACROSS > len(self.rows):
            self.release()
            self.rows = np.pad(self.rows, ((0, lines * _ROWS_ACROSS - len(self.rows)), (0, 0), (0, 0)))
            self._texture = self.own(self._ctx.texture((4 * _ROWS_ACROSS, lines), 4, dtype="f4"))
            self._texture.filter, self._stale_lines = (moderngl.NEAREST, moderngl.NEAREST), range(lines)

    def update(self, view: View) -> None:
        with self._scene.lock:
            events = self._scene.journal.events_since(self._revision)
            count = min(len(self.radii), self._scene.row_count)
            if events is None or not 1e-4 < view.unit / self.length < 1e4:
                self.origin, self.length = view.anchor, view.unit
                self._place(np.arange(count))
            else:
                changed = objects_of([each for each in events if not isinstance(each, _KEEPING_ROWS)])
                self._place(np.concatenate([changed[changed < count], self._reframed]))
                if any(isinstance(each, VisibilityChanged) for each in events):
                    self.drawn[:count] = self._scene.shown[:count] & (self.radii[:count] > 0)
            self._revision, self._reframed = self._scene.journal.revision, NO_OBJECTS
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
        for block in in_blocks(len(objects)):
            self._place_block(objects[block])

    def _place_block(self, objects: Ints) -> None:
        scene = self._scene
        frames, world = self._frames[objects], scene.world_from_object[objects]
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
            np.nan_to_num(colors[:, 3], nan=1.0),
            objects + 1,
        )
        paints[own, 0], paints[:, 3] = packed(colors[own]), scene.paints[objects, 4] == 1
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
