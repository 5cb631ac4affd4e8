"""Selecting a feature, a connected piece or a smooth patch with one click."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from viewer.editor.input.gestures import Modifiers, Press
from viewer.editor.state.selection import combined, select
from viewer.editor.tools.tool import Tool
from viewer.picking.hits.hit import Hit
from viewer.scene.connectivity.creases import CREASE_DEGREES
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh

_SUBJECTS = {"feature": "a face or a hole", "piece": "a connected piece", "patch": "a smooth patch"}
_MOST_KEPT = 16


class _Clicked(NamedTuple):
    hit: Hit
    modifiers: Modifiers
    before: Selection
    after: Selection


class PatchTool(Tool):
    spread: Literal["feature", "piece", "patch"] = "feature"
    degrees = CREASE_DEGREES
    """The largest turn that a patch crosses."""
    _is_searching = False
    _searches = 0

    @property
    def hint(self) -> str:
        return f"Click: {_SUBJECTS[self.spread]}    Shift: add    Ctrl: toggle    H: hide    Drag: orbit"

    def reset(self) -> bool:
        self._clicked: _Clicked | None = None
        self._hovered: list[Selection] = []
        """The regions that were found lately, with the settings in `_hovered_with`."""
        self._hovered_with: object = None
        return False

    def click(self, press: Press) -> None:
        hit = self.workspace.hit
        if hit and _can_spread(hit):
            self._select(hit, press.modifiers, self.workspace.scene.selection)
        else:
            super().click(press)

    def redo_click(self) -> None:
        """Select from the last click again, as with another angle, unless the selection has moved on."""
        if self._clicked and self._clicked.after is self.workspace.scene.selection and self.workspace.picker:
            self._select(*self._clicked[:3])

    @property
    def highlight_settings(self) -> object:
        return self.spread, self.degrees, self._searches

    def highlight(self, hit: Hit | None) -> Selection:
        """A region is searched for in the background, and lights up once it is found."""
        if hit is None or not _can_spread(hit):
            return super().highlight(hit)
        scene = self.workspace.scene
        settings = self.spread, self.degrees, scene, scene.selection.mode == "vertex", scene.journal.revision
        if settings != self._hovered_with:
            self._hovered_with, self._hovered = settings, []
        regions, seed = self._hovered, self._element_of(hit)
        for region in regions:
            if region.mode == seed.mode and not len(seed - region):
                return region

        def keep(found: object) -> None:
            # With the seed, so that a search that fails or leaves it out is not started again and again.
            regions[:] = [found | seed if isinstance(found, Selection) else seed, *regions[:_MOST_KEPT]]
            self._is_searching, self._searches = False, self._searches + 1

        if not self._is_searching:
            self._is_searching = True
            self.workspace.jobs.start("", self._search(hit), keep, failed=keep, blocking=False)
        return Selection()

    def _element_of(self, hit: Hit) -> Selection:
        scene = self.workspace.scene
        mesh = scene.shape_of(hit.object_id)
        assert isinstance(mesh, Mesh) and hit.element is not None
        if hit.kind == "point":
            return Selection.of("vertex", hit.object_id, mesh.points[hit.element])
        if scene.selection.mode == "vertex":
            return Selection.of("vertex", hit.object_id, mesh.triangles[hit.element])
        return Selection.of("face", hit.object_id, hit.element)

    def _select(self, hit: Hit, modifiers: Modifiers, before: Selection) -> None:
        def finish(found: Selection) -> None:
            select(self.workspace, combined(before, found, modifiers))
            self._clicked = _Clicked(hit, modifiers, before, self.workspace.scene.selection)

        self.workspace.jobs.start("Selecting", self._search(hit), finish)

    def _search(self, hit: Hit) -> Callable[[], Selection]:
        picker, spread, degrees = self.workspace.picker, self.spread, self.degrees
        vertices = self.workspace.scene.selection.mode == "vertex"

        def search() -> Selection:
            from viewer.picking.patches import select_feature, select_patch

            assert picker
            if spread == "feature":
                return select_feature(picker, hit, vertices)
            return select_patch(picker, hit, 180 if spread == "piece" else degrees, vertices)

        return search


def _can_spread(hit: Hit) -> bool:
    return hit.kind in ("triangle", "point")
