"""Box and lasso selection."""

import math
from typing import Literal

from viewer.editor.input.gestures import Drag, Press
from viewer.editor.state.selection import select
from viewer.editor.tools.tool import Tool
from viewer.geometry.arrays import Pixel
from viewer.scene.selection import Selection

_LASSO_STEP = 3.0


class RegionTool(Tool):
    shape: Literal["box", "lasso"] = "box"
    through = False

    @property
    def hint(self) -> str:
        return f"Drag: {self.shape}    Shift: add    Ctrl: toggle    T: visible or through    Alt drag: orbit"

    def reset(self) -> bool:
        self.outline: list[Pixel] = []
        return False

    def drawn_outline(self, cursor: Pixel | None) -> list[Pixel]:
        return self.outline

    def drag(self, press: Press) -> Drag:
        outline = [press.pixel]
        try:
            while pixel := (yield):
                if self.shape == "box":
                    outline = [press.pixel, (pixel[0], press.pixel[1]), pixel, (press.pixel[0], pixel[1])]
                elif math.dist(pixel, outline[-1]) >= _LASSO_STEP:
                    outline.append(pixel)
                self.outline = outline
        finally:
            self.outline = []
        if len(outline) > 2:
            self._select(outline, press)

    def _select(self, outline: list[Pixel], press: Press) -> None:
        picker, scene, mode, through = (
            self.workspace.picker,
            self.workspace.scene,
            self.workspace.scene.selection.mode,
            self.through,
        )

        def find() -> Selection:
            from viewer.picking.picker import Picker
            from viewer.picking.regions.selecting import select_region

            return select_region(picker or Picker(scene), press.camera, press.size, outline, mode, through)

        self.workspace.click = None
        self.workspace.jobs.start(
            "Selecting", find, lambda found: select(self.workspace, found, press.modifiers)
        )
