"""Placing, dragging, naming and ordering landmarks."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np

from viewer.editor.input.gestures import Drag, Press
from viewer.editor.overlay.shapes import OverlayShape
from viewer.editor.state.cached import Cached
from viewer.editor.state.data_set import DataSet
from viewer.editor.state.history import Edit, assignment, together
from viewer.editor.state.viewport import Viewport
from viewer.editor.state.workspace import Workspace
from viewer.editor.tools.curves import CurveEditor
from viewer.editor.tools.tool import SnapOptions, Tool
from viewer.geometry.arrays import Floats
from viewer.picking.anchors import anchor_of
from viewer.scene.annotations.anchoring import positions_of, world_offset_of
from viewer.scene.annotations.types import Landmark
from viewer.scene.curves.plans import CurvePlan

_STEP_HINT = "Page Down: next file"


def with_template(landmarks: Sequence[Landmark], names: Sequence[str]) -> tuple[Landmark, ...]:
    """The template's names in order, placed where they are already, and then the other landmarks."""
    rows = _rows_by_name(enumerate(landmarks))
    ordered = [landmarks[rows[name].popleft()] if rows[name] else Landmark(name, None) for name in names]
    return (*ordered, *(landmarks[row] for row in sorted(chain.from_iterable(rows.values()))))


def with_imported(landmarks: Sequence[Landmark], imported: Iterable[Landmark]) -> list[Landmark]:
    """Those that have a waiting name take its row, and the others are added."""
    waiting = _rows_by_name((row, each) for row, each in enumerate(landmarks) if not each.anchor)
    merged = list(landmarks)
    for landmark in imported:
        if waiting[landmark.name]:
            merged[waiting[landmark.name].popleft()] = landmark
        else:
            merged.append(landmark)
    return merged


def _rows_by_name(rows: Iterable[tuple[int, Landmark]]) -> defaultdict[str, deque[int]]:
    found = defaultdict[str, deque[int]](deque)
    for row, landmark in rows:
        found[landmark.name].append(row)
    return found


class LandmarkTool(Tool):
    def __init__(
        self, workspace: Workspace, viewport: Viewport, snapping: SnapOptions, note: Callable[[str], None]
    ) -> None:
        self.data_set = DataSet()
        self.curves = CurveEditor(workspace, self.data_set)
        super().__init__(workspace, viewport, snapping, note)

    @property
    def snaps(self) -> bool:
        return True

    @property
    def hint(self) -> str:
        if plan := self.active_curve:
            return f"Click: next point of “{plan.name}”    Enter: finish    Delete: take back"
        waiting = self.waiting
        if self.curves.chosen and waiting is None:
            doomed = "curve" if self.curves.chosen_point is None else "point"
            return f"Click or drag the curve: insert a point    Delete: remove the {doomed}    {_STEP_HINT}"
        what = "a landmark" if waiting is None else f"“{self.landmarks[waiting].name}”"
        click = "Shift+click: add one more" if self.is_complete else f"Click: place {what}"
        return f"{click}    Drag a landmark: move it    Delete: remove    {_STEP_HINT}"

    @property
    def is_complete(self) -> bool:
        """Whether there is a template, and no name is left to place."""
        has_template = bool(self.data_set.template or self.data_set.curves)
        return has_template and self.waiting is None and self.active_curve is None

    @property
    def active_curve(self) -> CurvePlan | None:
        """The one that the next click adds to. A template's curves come after its names."""
        return self.curves.drawing or (self.curves.waiting if self.waiting is None else None)

    def choose_curve(self, name: str) -> None:
        self.current = None
        self.curves.choose(name)
        if not self.curves.is_drawn(name):
            self.curves.resume(name)

    @property
    def landmarks(self) -> tuple[Landmark, ...]:
        return self.workspace.scene.landmarks

    @property
    def current(self) -> int | None:
        """The row that is chosen in the list."""
        return self._current if self._current is not None and self._current < len(self.landmarks) else None

    @current.setter
    def current(self, index: int | None) -> None:
        self._current = index
        if index is not None:
            self.curves.choose(None)

    @property
    def waiting(self) -> int | None:
        """The name that the next click places: the first without a place, from the chosen row on."""
        unplaced = self.unplaced
        return unplaced[bisect_left(unplaced, self.current or 0) % len(unplaced)] if unplaced else None

    @property
    def unplaced(self) -> list[int]:
        landmarks = self.landmarks
        return self._unplaced.get(
            (landmarks,), lambda: [row for row, landmark in enumerate(landmarks) if not landmark.anchor]
        )

    def reset(self) -> bool:
        self._current = None
        self._positions: Cached[Floats] = Cached()
        self._surface_points: Cached[Floats] = Cached()
        self._unplaced: Cached[list[int]] = Cached()
        self._last_found: tuple[int, tuple[Landmark, ...], Floats] = -1, (), np.empty((0, 3))
        return self.curves.reset()

    def positions(self) -> Floats:
        """Where each landmark is (n, 3); NaN for one that is not placed."""
        scene = self.workspace.scene
        return self._positions.get((scene.journal.revision, scene.landmarks), self._find_positions)

    def surface_points(self) -> Floats:
        """These decide what is in sight, as an imported point may lie a little under the surface."""
        scene = self.workspace.scene

        def compute() -> Floats:
            points = self.positions().copy()
            for row, landmark in enumerate(scene.landmarks):
                if landmark.anchor and landmark.anchor.offset:
                    points[row] -= world_offset_of(scene, landmark.anchor)
            return points

        return self._surface_points.get((scene.journal.revision, scene.landmarks), compute)

    def _find_positions(self) -> Floats:
        """An edit changes a row or two, and the others keep their places while the scene stands still."""
        scene, landmarks = self.workspace.scene, self.landmarks
        revision, earlier, known = self._last_found
        points = np.full((len(landmarks), 3), np.nan)
        shared = min(len(landmarks), len(earlier)) if revision == scene.journal.revision else 0
        points[:shared] = known[:shared]
        changed = [row for row, each in enumerate(landmarks) if row >= shared or each is not earlier[row]]
        anchors = {row: anchor for row in changed if (anchor := landmarks[row].anchor)}
        points[changed] = np.nan
        points[list(anchors)] = positions_of(scene, anchors.values())
        self._last_found = scene.journal.revision, landmarks, points
        return points

    def click(self, press: Press) -> None:
        waiting = self.waiting
        if plan := self.active_curve:
            self.current = None
            if (hit := self.snapped_hit(press)) and (problem := self.curves.add_point(plan, anchor_of(hit))):
                self.note(problem)
        elif waiting is None and (grabbed := self.landmark_under(press)) is not None:
            self.current = grabbed
        elif waiting is None and not press.modifiers.shift and self._click_curve(press):
            self.current = None
        elif self.is_complete and not press.modifiers.shift:
            self.note("Every name of the template is placed. Shift+click adds one more landmark.")
        elif snap := self.snapped(press):
            index = len(self.landmarks) if waiting is None else waiting
            name = self._new_name() if waiting is None else self.landmarks[waiting].name
            self.workspace.history.apply(self._edit("Place landmark", index, Landmark(name, snap.anchor)))
            self.current = index

    def drag(self, press: Press) -> Drag | None:
        if not self.workspace.can_pick(snapping=True):
            return None
        if (grabbed := self.landmark_under(press)) is not None:
            return self._slide(grabbed, press)
        if handle := self._handle_under(press):
            return self._slide_curve(*handle, press, inserts=False)
        # Only the chosen curve's line takes the drag, which anywhere else orbits.
        if self.curves.chosen and (leg := self._leg_under(press)) and leg[0] == self.curves.chosen:
            return self._slide_curve(leg[0], leg[1] + 1, press, inserts=True)
        return None

    def confirm(self) -> None:
        if plan := self.active_curve:
            self.curves.finish(plan)

    def overlay_shapes(self) -> list[OverlayShape]:
        return self.curves.markers()

    def rename(self, index: int, name: str) -> None:
        if name.strip():
            renamed = replace(self.landmarks[index], name=name.strip())
            self.workspace.history.apply(self._edit("Rename landmark", index, renamed))

    def reorder(self, index: int, to: int) -> None:
        if 0 <= to < len(self.landmarks):
            landmarks = list(self.landmarks)
            landmarks.insert(to, landmarks.pop(index))
            self.set_all("Reorder landmarks", landmarks)
            self.current = to

    def lift(self, index: int) -> None:
        """Take away a landmark's place and keep its name, for the next click."""
        self.workspace.history.apply(
            self._edit("Lift landmark", index, Landmark(self.landmarks[index].name, None))
        )
        self.current = index

    def delete(self) -> None:
        """A name that the next click is to place stays in the list, and loses only its point."""
        if (index := self.current) is None:
            if self.curves.drawing:
                self.curves.take_back(self.curves.drawing.name)
            elif self.curves.chosen and (point := self.curves.chosen_point) is not None:
                if problem := self.curves.delete_point(self.curves.chosen, point):
                    self.note(problem)
            elif self.curves.chosen:
                self.curves.remove(self.curves.chosen)
            return
        landmark = self.landmarks[index]
        is_in_template = self.data_set.is_template_chosen and landmark.name in self.data_set.template
        if landmark.anchor and (landmark.name in self.data_set.template or self.unplaced):
            self.lift(index)
        elif is_in_template:
            self.note(f"“{landmark.name}” is in the template. To pass over it, choose the next name.")
        else:
            if landmark.name in self.data_set.template:
                self.data_set.template.remove(landmark.name)
            self.workspace.history.apply(self._edit("Delete landmark", index))
            self.current = None

    def set_all(self, label: str, landmarks: Sequence[Landmark]) -> None:
        self.workspace.history.apply(assignment(self.workspace.scene, label, "landmarks", tuple(landmarks)))

    def _slide(self, index: int, press: Press) -> Drag:
        self.current, name, anchor = index, self.landmarks[index].name, self.landmarks[index].anchor
        self.workspace.click, attached = None, self.curves.points_at(anchor) if anchor else []
        while pixel := (yield):
            if snap := self.snap(press.camera, pixel, press.size):
                if attached:  # Each of the edits must start from before the drag.
                    self.workspace.history.abandon()
                edit = self._edit("Move landmark", index, Landmark(name, snap.anchor))
                if attached:  # A curve that starts or ends on a landmark stays on it.
                    edit = together(edit.label, edit, self.curves.moving(attached, snap.anchor))
                self.workspace.history.preview(edit)

    def _click_curve(self, press: Press) -> bool:
        """Choose a curve or its point, or insert a point in the chosen one. False if no curve is there."""
        if handle := self._handle_under(press):
            self.curves.choose(*handle)
        elif not (leg := self._leg_under(press)):
            return False
        elif leg[0] != self.curves.chosen:
            self.curves.choose(leg[0])
        elif (hit := self.workspace.hit) and (
            problem := self.curves.insert_point(leg[0], leg[1] + 1, anchor_of(hit))
        ):
            self.note(problem)
        return True

    def _slide_curve(self, name: str, step: int, press: Press, inserts: bool) -> Drag:
        anchors, label = self.curves.anchors_of(name), "Insert" if inserts else "Move"
        before, after = anchors[:step], anchors[step if inserts else step + 1 :]
        self.current, self.workspace.click = None, None
        self.curves.chosen, self.curves.chosen_point = name, step
        while pixel := (yield):
            # With no snapping, which would hold the point to where it is.
            hit = self.workspace.pick(self.viewport, pixel)
            if hit and not self.curves.problem_with(name, anchor := anchor_of(hit)):
                moved = self.curves.edit(f"{label} a curve's point", name, (*before, anchor, *after))
                self.workspace.history.preview(moved)

    def _handle_under(self, press: Press) -> tuple[str, int] | None:
        handles, points = self.curves.handles()
        return None if (index := self._seen_under(press, points, points)) is None else handles[index]

    def _leg_under(self, press: Press) -> tuple[str, int] | None:
        legs, points = self.curves.nearest_legs(press.camera, press.size, press.pixel)
        return None if (index := self._seen_under(press, points, points)) is None else legs[index]

    def landmark_under(self, press: Press) -> int | None:
        return self._seen_under(press, self.positions(), self.surface_points())

    def _seen_under(self, press: Press, points: Floats, on_surface: Floats) -> int | None:
        """One on the far side is only drawn through the surface, so a press there means the surface."""
        from viewer.picking.regions.selecting import visible_points

        assert self.workspace.picker
        points = points.copy()
        while (index := self.grabbed(points, press)) is not None:
            if visible_points(self.workspace.picker, press.camera, on_surface[index : index + 1])[0]:
                return index
            points[index] = np.nan
        return None

    def _edit(self, label: str, index: int, *landmarks: Landmark) -> Edit:
        changed = (*self.landmarks[:index], *landmarks, *self.landmarks[index + 1 :])
        return assignment(self.workspace.scene, label, "landmarks", changed)

    def _new_name(self) -> str:
        taken = {landmark.name for landmark in self.landmarks}
        return next(name for number in count(len(taken) + 1) if (name := f"L{number}") not in taken)
