"""The select tool, which is also what every other tool starts from."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.editor import selecting
from viewer.editor.click import Click
from viewer.editor.marks import Mark
from viewer.editor.pointer import Drag, Press
from viewer.geometry.arrays import Pixel, Size
from viewer.picking.hit import Hit
from viewer.scene.camera import Camera

if TYPE_CHECKING:
    from viewer.editor.editor import Editor
    from viewer.picking.snapping import Snap, SnapKind

_SNAP_REACH = 8.0
_GRAB_REACH = 12.0


class Tool:
    def __init__(self, editor: "Editor") -> None:
        self.editor = editor
        self.reset()

    @property
    def snaps(self) -> bool:
        return False

    @property
    def snap_kinds(self) -> "frozenset[SnapKind]":
        tools = self.editor.tools
        return frozenset(tools.snap_to if tools.snapping else ())

    @property
    def hint(self) -> str:
        return "Click: select    Drag: orbit    Right drag: pan    Wheel: zoom    C: copy    F1: help"

    def reset(self) -> bool:
        """Drop what is half done, and say whether there was anything."""
        return False

    def click(self, press: Press) -> None:
        selecting.select_hit(self.editor, press.modifiers)

    def drag(self, press: Press) -> Drag | None:
        """None leaves the drag to the camera."""
        return None

    def confirm(self) -> None:
        """Enter was pressed."""

    def delete(self) -> None:
        """Delete was pressed."""

    def marks(self) -> list[Mark]:
        return []

    def snap(self, camera: Camera, pixel: Pixel, size: Size) -> "Snap | None":
        from viewer.picking.snapping import snap

        editor = self.editor
        assert editor.picker
        return snap(editor.picker, camera, pixel, size, self.snap_kinds, _SNAP_REACH * editor.style.scale)

    def snapped_hit(self, press: Press) -> Hit | None:
        """The spot that a click snaps to, which also becomes the one in the readout."""
        snap = self.snap(press.camera, press.pixel, press.size)
        if snap and snap.kind != "surface":
            self.editor.click = Click([snap.hit], None, snap=snap.kind)
        return snap.hit if snap else None

    def grabbed(self, points: ArrayLike, press: Press) -> int | None:
        """Which of `points` (n, 3) lies under a press, if any."""
        pixels, depths = press.camera.project(np.reshape(points, (-1, 3)), press.size)
        gaps = np.hypot(*(pixels - press.pixel).T)
        within = gaps <= _GRAB_REACH * self.editor.style.scale
        within &= (depths > 0) | (press.camera.ortho_height is not None)
        return int(np.where(within, gaps, np.inf).argmin()) if within.any() else None
