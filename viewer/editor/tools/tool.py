"""The select tool, which is also what every other tool starts from."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct, field
from numpy.typing import ArrayLike

from viewer.editor.input.gestures import Drag, Press
from viewer.editor.overlay.shapes import OverlayShape
from viewer.editor.state.click import Click
from viewer.editor.state.selection import select_hit, selection_at
from viewer.editor.state.viewport import Viewport
from viewer.editor.state.workspace import Workspace
from viewer.geometry.arrays import Pixel, Size
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.selection import Selection

if TYPE_CHECKING:
    from viewer.picking.picker import Picker
    from viewer.picking.snapping.snaps import Snap, SnapKind

_SNAP_REACH = 8.0
_GRAB_REACH = 12.0


class SnapOptions(Struct):
    enabled: bool = True
    kinds: "set[SnapKind]" = field(default_factory=lambda: {"vertex", "midpoint", "edge", "centre"})


class Tool:
    def __init__(
        self,
        workspace: Workspace,
        viewport: Viewport,
        snapping: SnapOptions | None = None,
        note: Callable[[str], None] = lambda text: None,
    ) -> None:
        self.workspace, self.viewport, self.note = workspace, viewport, note
        self._snapping = snapping or SnapOptions(enabled=False)
        self.reset()

    @property
    def snaps(self) -> bool:
        return False

    @property
    def snap_kinds(self) -> "frozenset[SnapKind]":
        return frozenset(self._snapping.kinds if self._snapping.enabled else ())

    @property
    def hint(self) -> str:
        return (
            "Click: select    Drag: orbit    Right drag: pan    Wheel: zoom    Right click: more    "
            "Ctrl+P: search    F1: help"
        )

    def reset(self) -> bool:
        """Drop what is half done, and say whether there was anything."""
        return False

    def click(self, press: Press) -> None:
        select_hit(self.workspace, press.modifiers)

    def drag(self, press: Press) -> Drag | None:
        """None leaves the drag to the camera."""
        return None

    def confirm(self) -> None:
        """Enter was pressed."""

    def delete(self) -> None:
        """Delete was pressed."""

    def overlay_shapes(self) -> list[OverlayShape]:
        return []

    def drawn_outline(self, cursor: Pixel | None) -> list[Pixel]:
        """A closed line to draw on the picture, such as a lasso."""
        return []

    @property
    def highlight_settings(self) -> object:
        """Changes whenever `highlight` would give another answer for the same hit."""
        return None

    def highlight(self, hit: Hit | None) -> Selection:
        """What a click on a hovered hit would select."""
        return selection_at(self.workspace.scene, hit, self.workspace.scene.selection.mode)

    def snap(self, camera: Camera, pixel: Pixel, size: Size, picker: "Picker | None" = None) -> "Snap | None":
        from viewer.picking.snapping.snaps import snap

        assert self.workspace.picker
        return snap(
            picker or self.workspace.picker,
            camera,
            pixel,
            size,
            self.snap_kinds,
            _SNAP_REACH * self.viewport.style.scale,
        )

    def snapped(self, press: Press) -> "Snap | None":
        """The point that a click snaps to, which also becomes the one in the readout."""
        drawn, view = press.drawn, (press.camera, press.pixel, press.size)
        picker = drawn.picker_unless_current(self.workspace.scene) if drawn else None
        snap = self.snap(*view, picker)
        if snap and drawn and picker and not drawn.carries_over(snap.hit):
            snap = self.snap(*view)
        if snap and snap.kind != "surface":
            self.workspace.click = Click.on(self.workspace.scene, [snap.hit], snap=snap.kind)
        return snap

    def snapped_hit(self, press: Press) -> Hit | None:
        snap = self.snapped(press)
        return snap.hit if snap else None

    def grabbed(self, points: ArrayLike, press: Press) -> int | None:
        """Which of `points` (n, 3) lies under a press, if any."""
        pixels, depths = press.camera.project(np.reshape(points, (-1, 3)), press.size)
        gaps = np.hypot(*(pixels - press.pixel).T)
        within = gaps <= _GRAB_REACH * self.viewport.style.scale
        within &= (depths > 0) | (press.camera.ortho_height is not None)
        return int(np.where(within, gaps, np.inf).argmin()) if within.any() else None
