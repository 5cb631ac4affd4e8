"""Aligning a scan with its reference from pairs of clicks, and comparing the two."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from viewer.editor.input.gestures import Press
from viewer.editor.overlay.comparison import deviation_text
from viewer.editor.overlay.readout import Scale
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke
from viewer.editor.state.cached import Cached
from viewer.editor.state.history import placement, visibility
from viewer.editor.tools.tool import Tool
from viewer.geometry.arrays import Floats
from viewer.geometry.bounds import corners_of, is_empty
from viewer.geometry.registration import fit_pairs
from viewer.geometry.transforms import transform_points, translation
from viewer.picking.anchors import anchor_of
from viewer.picking.comparing.deviation import worst_place
from viewer.picking.comparing.models import both_models, moved_transform
from viewer.scene.annotations.anchoring import positions_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.comparison import DEVIATION, ComparedPair
from viewer.scene.fields.coloring import Coloring
from viewer.scene.shapes.mesh import Mesh

if TYPE_CHECKING:
    from viewer.picking.comparing.alignment import Alignment

_GAP = 0.1
"""Between two models that stand side by side, as a share of their widths."""


class AlignTool(Tool):
    scale = False
    best_fit = True
    tolerance: float | None = None
    reach: float | None = None
    """Those of the next comparison."""
    _spread: object = None
    """The identity of the edit that set the scan beside the reference. It is undone if it is the last."""

    @property
    def snaps(self) -> bool:
        return self.workspace.scene.comparison is None

    @property
    def hint(self) -> str:
        if self.workspace.scene.comparison:
            return "Click: read the deviation    Shift+P: pin it    Drag: orbit"
        if self.roles is None:
            return "Open a scan together with its reference"
        if self.is_aligned:
            return "Enter: compare    Click: add a pair of points    Ctrl+Z: undo the alignment"
        on_scan, on_reference = map(len, self.clicks)
        side = "scan" if on_scan <= on_reference else "reference"
        number = min(on_scan, on_reference) + 1
        return f"Click: point {number} on the {side}    Enter: align    Delete: take back a point"

    def reset(self) -> bool:
        had_points = any(getattr(self, "clicks", ()))
        self._end_spread()
        self.clicks: tuple[list[Anchor], list[Anchor]] = [], []
        """On the scan, and on the reference. Those of one index are a pair."""
        self.alignment: Alignment | None = None
        self._aligned_by: object = None
        self._aligned_with: object = None
        self._worst: Cached[list[OverlayShape]] = Cached()
        self._chosen: tuple[int, int] | None = None
        self._models: Cached[list[int]] = Cached()
        return had_points

    @property
    def models(self) -> list[int]:
        """The objects to choose from: the topmost ones that are more than one."""
        scene = self.workspace.scene

        def find() -> list[int]:
            level = list(scene.children_of(-1))
            while len(level) == 1:
                level = list(scene.children_of(level[0]))
            return [each for each in level if scene.shape_ids[each] >= 0 or scene.children_of(each)]

        return self._models.get((scene, scene.journal.revision), find)

    @property
    def roles(self) -> tuple[int, int] | None:
        """The scan and the reference. Unless chosen, the scan is the one that looks most like a scan."""
        scene = self.workspace.scene
        if self._chosen and max(self._chosen) < scene.row_count and scene.exists[list(self._chosen)].all():
            return self._chosen
        if scene.comparison:
            return scene.comparison.scan, scene.comparison.reference
        if len(self.models) < 2:
            return None
        first, second = sorted(self.models[:2], key=self._scan_likeness, reverse=True)
        self._chosen = first, second
        return self._chosen

    def choose(self, scan: int, reference: int) -> None:
        clicks, is_swap = self.clicks, self.roles == (reference, scan)
        self.reset()
        self._chosen, self.clicks = (scan, reference), (clicks[1], clicks[0]) if is_swap else self.clicks

    @property
    def result(self) -> "Alignment | None":
        """Until it is undone, or something else is done."""
        return self.alignment if self._last_move() is self._aligned_by else None

    @property
    def is_aligned(self) -> bool:
        """Whether aligning again would give the same result."""
        return self.result is not None and self._aligned_with == self._settings()

    def pairs(self) -> Floats:
        """World points (n, 2, 3)."""
        count, scene = min(map(len, self.clicks)), self.workspace.scene
        return np.stack([positions_of(scene, each[:count]).reshape(-1, 3) for each in self.clicks], axis=1)

    def residuals(self) -> Floats | None:
        """What a fit of the pairs alone leaves of each, once there are enough."""
        if len(pairs := self.pairs()) < 3:
            return None
        try:
            motion = fit_pairs(pairs[:, 0], pairs[:, 1], self.scale)
        except ValueError:
            return None
        return np.linalg.norm(transform_points(motion, pairs[:, 0]) - pairs[:, 1], axis=1)

    def click(self, press: Press) -> None:
        if self.workspace.scene.comparison is None and (hit := self.snapped_hit(press)):
            if (side := self._side_of(hit.object_id)) is None:
                self.note("Click on the scan or on the reference")
            else:
                self.clicks[side].append(anchor_of(hit))

    def delete(self) -> None:
        on_scan, on_reference = self.clicks
        if on_scan or on_reference:
            (on_scan if len(on_scan) > len(on_reference) else on_reference).pop()

    def drop_pair(self, index: int) -> None:
        for anchors in self.clicks:
            del anchors[index : index + 1]

    def named_pairs(self) -> list[tuple[Anchor, Anchor]]:
        """Landmarks that have one name, with one on each model."""
        sides: tuple[dict[str, Anchor], dict[str, Anchor]] = {}, {}
        for landmark in self.workspace.scene.landmarks:
            if landmark.anchor and (side := self._side_of(landmark.anchor.object_id)) is not None:
                sides[side][landmark.name.casefold()] = landmark.anchor
        return [(anchor, sides[1][name]) for name, anchor in sides[0].items() if name in sides[1]]

    def use_landmarks(self) -> None:
        pairs = self.named_pairs()
        self.clicks = [pair[0] for pair in pairs], [pair[1] for pair in pairs]

    def spread(self) -> None:
        """Set the scan to the left of the reference, and frame both."""
        if self.roles is None:
            return
        scene, (scan, reference), right = self.workspace.scene, self.roles, self.viewport.camera.basis[0]
        self._end_spread()
        boxes = scene.bounds_of([scan]), scene.bounds_of([reference])
        if any(map(is_empty, boxes)):
            self.note("Show both models first")
            return
        apart = (0.5 + _GAP / 2) * sum(np.ptp(corners_of(box) @ right) for box in boxes)
        motion, earlier = translation(boxes[1].mean(0) - boxes[0].mean(0) - apart * right), self._last_move()
        if (move := self._move("Set side by side", motion)) is not earlier:
            self._spread = move
        self._frame(scan, reference)

    def confirm(self) -> None:
        """The next step: aligning, and then comparing."""
        if self.workspace.scene.comparison is None:
            (self.compare if self.is_aligned else self.align)()

    def align(self) -> None:
        """As one step of undo."""
        if self.roles is None:
            return
        scene, pairs = self.workspace.scene, self.pairs()
        if not len(pairs):
            self._end_spread()
        reference, settings = self.roles[1], self._settings()
        models = both_models(scene[self.roles[0]], scene[reference])

        def find() -> "Alignment":
            from viewer.picking.comparing.alignment import find_alignment

            return find_alignment(
                *models, pairs if len(pairs) else None, scale=self.scale, best_fit=self.best_fit
            )

        def apply(alignment: "Alignment") -> None:
            assert self.roles
            after = alignment.transform @ scene.world_from_object[self.roles[0]]
            self._end_spread()
            motion = after @ np.linalg.inv(scene.world_from_object[self.roles[0]])
            self.alignment, self._aligned_by = (
                replace(alignment, transform=motion),
                self._move("Align", motion),
            )
            self._aligned_with = settings
            self._frame(reference)

        self.workspace.jobs.start("Aligning", find, apply)

    def compare(self) -> None:
        if self.roles is None:
            return
        scene = self.workspace.scene
        both_models(*(scene[each] for each in self.roles))
        self._end_spread()
        if scene.comparison is None:
            self.clicks = [], []
            # The reference would hide whatever lies inside it.
            self.workspace.history.apply(
                visibility(scene, "Hide the reference", np.array(self.roles[1:]), False)
            )
        scene.comparison = ComparedPair(*self.roles, self.tolerance, self.reach)
        if not (scene.coloring and scene.coloring.field == DEVIATION):
            scene.coloring = Coloring(DEVIATION)

    def overlay_shapes(self) -> list[OverlayShape]:
        scene = self.workspace.scene
        if scene.comparison:
            return self._worst.get((scene, scene.journal.revision), self._worst_marker)
        shapes: list[OverlayShape] = [Stroke(pair, "faint") for pair in self.pairs()]
        on_scan, on_reference = (
            positions_of(self.workspace.scene, each).reshape(-1, 3) for each in self.clicks
        )
        labels = [str(number + 1) for number in range(max(map(len, self.clicks)))]
        return [
            *shapes,
            Markers(on_reference, "section", "ring", [] if self.result else labels[: len(on_reference)]),
            Markers(on_scan, "measure", "dot", labels[: len(on_scan)]),
        ]

    def _worst_marker(self) -> list[OverlayShape]:
        if (worst := worst_place(self.workspace.scene)) is None:
            return []
        label = f"Worst  {deviation_text(worst[0], worst[0], Scale.of(self.workspace.scene))}"
        return [Markers([worst[1]], "warning", "ring", [label])]

    def _settings(self) -> object:
        return tuple(map(tuple, self.clicks)), self.scale, self.best_fit

    def _side_of(self, number: int | None) -> int | None:
        roles, parents = self.roles or (), self.workspace.scene.parents
        while number is not None and number >= 0:
            if number in roles:
                return roles.index(number)
            number = int(parents[number])
        return None

    def _scan_likeness(self, number: int) -> tuple[bool, int]:
        """A cloud comes before a mesh, and then the one with more vertices."""
        scene = self.workspace.scene
        meshes = [
            each for each in map(scene.shape_of, scene.with_descendants([number])) if isinstance(each, Mesh)
        ]
        return any(len(mesh.points) > len(mesh.triangles) for mesh in meshes), sum(
            len(mesh.vertices) for mesh in meshes
        )

    def _move(self, label: str, motion: Floats) -> object:
        """Returns the identity of the last move."""
        assert self.roles
        scene, history, scan = self.workspace.scene, self.workspace.history, self.roles[0]
        history.apply(placement(scene, label, np.array([scan]), moved_transform(scene, scan, motion)[None]))
        return self._last_move()

    def _last_move(self) -> object:
        moves = (edit for edit in reversed(self.workspace.history.done) if edit.subject == "transforms")
        return next((edit.identity for edit in moves), None)

    def _end_spread(self) -> None:
        history, spread, self._spread = self.workspace.history, self._spread, None
        edits = [edit for edit in history.done if edit.subject != "selection"]
        if spread and edits and edits[-1].identity is spread:
            while not history.undone or history.undone[-1].identity is not spread:
                history.undo()
            history.undone.clear()

    def _frame(self, *objects: int) -> None:
        box = self.workspace.scene.bounds_of(objects)
        self.viewport.camera = self.viewport.framing(box, fill=0.75)
