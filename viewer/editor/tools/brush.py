"""Selecting faces or vertices by painting over them."""

import math

import numpy as np

from viewer.editor.input.gestures import Drag, Press
from viewer.editor.state.selection import select
from viewer.editor.state.viewport import Viewport
from viewer.editor.state.workspace import Workspace
from viewer.editor.tools.region import RegionTool
from viewer.editor.tools.tool import Tool
from viewer.geometry.arrays import Pixel
from viewer.picking.hits.hit import Hit
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes.mesh import Mesh

_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 48, endpoint=False)).view(np.float64).reshape(-1, 2)


class BrushTool(Tool):
    radius = 20.0
    """In pixels, at a display scale of 1."""

    def __init__(self, workspace: Workspace, viewport: Viewport, region: RegionTool) -> None:
        """It goes through the model whenever `region` does."""
        super().__init__(workspace, viewport)
        self._region = region

    @property
    def hint(self) -> str:
        return "Drag: paint    Ctrl: erase    T: visible or through    Alt drag: orbit"

    def drawn_outline(self, cursor: Pixel | None) -> list[Pixel]:
        return [(x, y) for x, y in (cursor + self._brush_pixels * _CIRCLE).tolist()] if cursor else []

    def highlight(self, hit: Hit | None) -> Selection:
        return Selection()

    def click(self, press: Press) -> None:
        self._paint_in_a_job([press.pixel], press)

    def drag(self, press: Press) -> Drag | None:
        return self._paint(press) if self.workspace.picker else None

    @property
    def _brush_pixels(self) -> float:
        return self.radius * self.viewport.style.scale

    def _mode_at(self, press: Press) -> SelectionMode:
        """A brush paints faces or vertices, never whole objects."""
        scene = self.workspace.scene
        hit = self.workspace.pick(self.viewport, press.pixel)
        has_faces = any(isinstance(shape, Mesh) and len(shape.triangles) for shape in scene.shapes)
        is_on_cloud = hit is not None and hit.kind == "point"
        return "vertex" if scene.selection.mode == "vertex" or is_on_cloud or not has_faces else "face"

    def _paint(self, press: Press) -> Drag:
        """The selection follows the stroke, unless the queries are still being compiled."""
        scene, is_live = self.workspace.scene, self.workspace.queries_ready
        before, mode, path = scene.selection, self._mode_at(press), [press.pixel]
        self.workspace.click = None
        try:
            while True:
                pixel = yield
                path += [pixel] if pixel else []
                if is_live and (not pixel or math.dist(pixel, path[0]) >= self._brush_pixels / 4):
                    painted, path = self._brushed([path[0], path[-1]], mode, press), path[-1:]
                    scene.selection = _with_paint(scene.selection, painted, press)
                if not pixel:
                    break
        except GeneratorExit:
            scene.selection = before
            raise
        if not is_live:
            self._paint_in_a_job(path, press)

    def _paint_in_a_job(self, path: list[Pixel], press: Press) -> None:
        workspace, mode = self.workspace, self._mode_at(press)
        workspace.jobs.start(
            "Selecting",
            lambda: self._brushed(path, mode, press),
            lambda painted: select(workspace, _with_paint(workspace.scene.selection, painted, press)),
        )

    def _brushed(self, path: list[Pixel], mode: SelectionMode, press: Press) -> Selection:
        from viewer.picking.patches import select_brush

        assert self.workspace.picker
        picker = self.workspace.picker
        return select_brush(
            picker, press.camera, press.size, path, self._brush_pixels, mode, self._region.through
        )


def _with_paint(before: Selection, painted: Selection, press: Press) -> Selection:
    kept = before if before.mode == painted.mode else Selection(painted.mode)
    return kept - painted if press.modifiers.control else kept | painted
