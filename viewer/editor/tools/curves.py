"""The landmark tool's curves: drawing them point by point, editing their points, and their settings."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from viewer.editor.features.background import Background
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke
from viewer.editor.state.cached import Cached
from viewer.editor.state.data_set import DataSet
from viewer.editor.state.history import Edit, assignment
from viewer.editor.state.workspace import Workspace
from viewer.geometry.arrays import Floats, Pixel, Size
from viewer.geometry.polylines import evenly_spaced
from viewer.picking.curves import curve_legs, joined, leg_ends
from viewer.scene.annotations.anchoring import positions_of
from viewer.scene.annotations.types import Anchor, Measurement
from viewer.scene.camera import Camera
from viewer.scene.curves.plans import CurvePlan, curves_in, fewest_points

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_PATIENCE = 0.01
"""Seconds that a frame waits for the paths."""


class TracedCurve(Struct, frozen=True):
    legs: list[Floats]
    """The path from each picked point to the next."""
    semilandmarks: Floats


class CurveEditor:
    """Every click is an edit of the scene, so a curve that is half drawn is saved and undone as any other."""

    def __init__(self, workspace: Workspace, data_set: DataSet) -> None:
        self._workspace, self._data_set = workspace, data_set
        self.drawing: CurvePlan | None = None
        """The curve that clicks add points to."""
        self.chosen: str | None = None
        self.chosen_point: int | None = None
        """Its place in the chosen curve."""
        self._passed_over: set[str] = set()
        self._traced: Background[dict[str, TracedCurve]] = Background(_PATIENCE)
        self._is_current = True
        self._handles: Cached[tuple[list[tuple[str, int]], Floats]] = Cached()

    def reset(self) -> bool:
        was_drawing = self.drawing is not None
        self.choose(None)
        self._passed_over.clear()
        self._traced = Background(_PATIENCE)
        return was_drawing

    @property
    def plans(self) -> dict[str, CurvePlan]:
        """By name: the template's, and then the scene's others. One that is drawn has its own settings."""
        drawn = curves_in(self._measurements).values()
        planned = [*self._data_set.curves, *filter(None, [self.drawing]), *drawn]
        return {plan.name: plan for plan in planned}

    @property
    def waiting(self) -> CurvePlan | None:
        """The template's first curve that is still to be drawn."""
        lacking = (plan for plan in self._data_set.curves if not self.is_drawn(plan.name))
        return next((plan for plan in lacking if plan.name not in self._passed_over), None)

    def anchors_of(self, name: str) -> tuple[Anchor, ...]:
        row = self._row_of(name)
        return self._measurements[row].anchors if row < len(self._measurements) else ()

    def is_drawn(self, name: str) -> bool:
        return len(self.anchors_of(name)) >= fewest_points(self.plans[name].closed)

    def begin(self, closed: bool) -> None:
        self.drawing = None
        name = next(name for number in count(1) if (name := f"curve{number}") not in self.plans)
        self.drawing, self.chosen, self.chosen_point = CurvePlan(name, closed), name, None

    def resume(self, name: str) -> None:
        self.drawing, self.chosen, self.chosen_point = self.plans[name], name, None

    def choose(self, name: str | None, point: int | None = None) -> None:
        self.drawing, self.chosen, self.chosen_point = None, name, point

    def problem_with(self, name: str, anchor: Anchor) -> str | None:
        """Why the curve cannot go there, as far as that is known without a search."""
        try:
            leg_ends(self._workspace.scene, (*self.anchors_of(name), anchor)[0], anchor)
        except ValueError as error:
            return str(error)
        return None

    def add_point(self, plan: CurvePlan, anchor: Anchor) -> str | None:
        """Returns why the curve cannot go there, if so."""
        if problem := self.problem_with(plan.name, anchor):
            return problem
        self.resume(plan.name)
        self._workspace.history.apply(
            self.edit("Add to curve", plan.name, (*self.anchors_of(plan.name), anchor))
        )
        return None

    def insert_point(self, name: str, step: int, anchor: Anchor) -> str | None:
        """Before the point at `step`. Returns why the curve cannot go there, if so."""
        if problem := self.problem_with(name, anchor):
            return problem
        anchors = self.anchors_of(name)
        inserted = (*anchors[:step], anchor, *anchors[step:])
        self._workspace.history.apply(self.edit("Insert a curve's point", name, inserted))
        self.choose(name, step)
        return None

    def delete_point(self, name: str, step: int) -> str | None:
        """Returns why the curve cannot do without it, if so."""
        anchors = self.anchors_of(name)
        if step >= len(anchors):  # It has been undone since it was chosen.
            return None
        if len(anchors) <= fewest_points(self.plans[name].closed):
            return f"“{name}” needs {len(anchors)} points. The bin in the panel deletes the curve."
        self._workspace.history.apply(
            self.edit("Delete a curve's point", name, (*anchors[:step], *anchors[step + 1 :]))
        )
        self.choose(name, max(step - 1, 0))
        return None

    def finish(self, plan: CurvePlan) -> None:
        """One with too few points is passed over."""
        if not self.is_drawn(plan.name):
            self.remove(plan.name)
            self._passed_over.add(plan.name)
        self.drawing = None

    def take_back(self, name: str) -> None:
        self._workspace.history.apply(self.edit("Take back a point", name, self.anchors_of(name)[:-1]))

    def remove(self, name: str) -> None:
        self._workspace.history.apply(self.edit("Delete curve", name, ()))
        self.choose(None)

    def change(self, name: str, plan: CurvePlan) -> None:
        """Another name, count or closing. A name that is empty or taken is not given."""
        if not plan.name or (plan.name != name and plan.name in self.plans):
            plan = replace(plan, name=name)
        self._workspace.history.apply(self.edit("Change curve", name, self.anchors_of(name), plan))
        self.drawing, self.chosen = self.drawing and plan, plan.name

    def edit(self, label: str, name: str, anchors: tuple[Anchor, ...], plan: CurvePlan | None = None) -> Edit:
        row, others = self._row_of(name), self._measurements
        curve = [(plan or self.plans[name]).through(anchors)] if anchors else []
        return assignment(
            self._workspace.scene, label, "measurements", (*others[:row], *curve, *others[row + 1 :])
        )

    def points_at(self, anchor: Anchor) -> list[tuple[int, int]]:
        """The rows of the curves that were clicked on this very point, and its place in each."""
        scene = self._workspace.scene
        place = positions_of(scene, [anchor])
        return [
            (row, int(step))
            for row in curves_in(self._measurements)
            for step in np.flatnonzero(
                (positions_of(scene, self._measurements[row].anchors) == place).all(axis=1)
            )
        ]

    def moving(self, points: list[tuple[int, int]], to: Anchor) -> Edit:
        curves = list(self._measurements)
        for row, step in points:
            anchors = curves[row].anchors
            curves[row] = replace(curves[row], anchors=(*anchors[:step], to, *anchors[step + 1 :]))
        return assignment(self._workspace.scene, "Move a curve's point", "measurements", curves)

    def traced(self) -> dict[str, TracedCurve]:
        """By name. They are found in a job, and are as they last were meanwhile."""
        picker, measurements = self._workspace.picker, self._measurements
        if picker is None or not curves_in(measurements):
            return {}
        key = picker, picker.scene.journal.revision, measurements
        self._is_current = self._traced.is_ready(
            self._workspace.jobs, key, lambda: _traced(picker, measurements)
        )
        return {name: each for name, each in (self._traced.last or {}).items() if self.anchors_of(name)}

    def handles(self) -> tuple[list[tuple[str, int]], Floats]:
        """The picked points of all curves: each one's curve and place in it, and where they are."""
        scene = self._workspace.scene

        def compute() -> tuple[list[tuple[str, int]], Floats]:
            anchors = {
                (plan.name, step): anchor
                for row, plan in curves_in(scene.measurements).items()
                for step, anchor in enumerate(scene.measurements[row].anchors)
            }
            return list(anchors), positions_of(scene, anchors.values())

        return self._handles.get((scene, scene.journal.revision, scene.measurements), compute)

    def nearest_legs(self, camera: Camera, size: Size, pixel: Pixel) -> tuple[list[tuple[str, int]], Floats]:
        """Every leg of every curve, and its point that is drawn nearest to a pixel."""
        traced = self.traced()
        legs = {(name, step): leg for name in traced for step, leg in enumerate(traced[name].legs)}
        legs = legs if self._is_current else {}
        return list(legs), np.reshape(
            [_nearest_on(leg, camera, size, pixel) for leg in legs.values()], (-1, 3)
        )

    def markers(self) -> list[OverlayShape]:
        """The semilandmarks, and the points that can be dragged. The lines are drawn as measurements."""
        traced, (handles, places) = self.traced(), self.handles()
        shapes: list[OverlayShape] = [
            Markers(each.semilandmarks, "measure", "dot") for each in traced.values()
        ]
        if not self._is_current:  # Chords stand in for the paths that are being found.
            owners = np.array([name for name, _ in handles])
            shapes += [Stroke(places[owners == name], "faint") for name in set(owners)]
        if handles:
            shapes.append(Markers(places, "measure", "ring"))
        if rows := [row for row, each in enumerate(handles) if each == (self.chosen, self.chosen_point)]:
            shapes.append(Markers(places[rows], "hit", "target"))
        return shapes

    @property
    def _measurements(self) -> tuple[Measurement, ...]:
        return self._workspace.scene.measurements

    def _row_of(self, name: str) -> int:
        """For one that is not begun, the row that it will have."""
        rows = [row for row, plan in curves_in(self._measurements).items() if plan.name == name]
        return rows[-1] if rows else len(self._measurements)


def _nearest_on(leg: Floats, camera: Camera, size: Size, pixel: Pixel) -> Floats:
    pixels, depths = camera.project(leg, size)
    starts, spans = pixels[:-1] - pixel, np.diff(pixels, axis=0)
    shares = (-(starts * spans).sum(axis=1) / (np.square(spans).sum(axis=1) + 1e-300)).clip(0, 1)
    at = np.nan_to_num(np.hypot(*(starts + spans * shares[:, None]).T), nan=np.inf).argmin()
    # In perspective, the far half of a segment is drawn shorter than the near one.
    near, far = (1, 1) if camera.ortho_height is not None else np.abs(depths[at : at + 2]) + 1e-300
    share = shares[at] * near / (shares[at] * near + (1 - shares[at]) * far)
    return leg[at] + share * (leg[at + 1] - leg[at])


def _traced(picker: "Picker", measurements: tuple[Measurement, ...]) -> dict[str, TracedCurve]:
    traced = {}
    for row, plan in curves_in(measurements).items():
        with suppress(ValueError):  # Its label says why.
            legs = curve_legs(picker, measurements[row].anchors, plan.closed)
            traced[plan.name] = TracedCurve(
                legs, evenly_spaced(joined(legs), plan.semilandmarks, plan.closed)
            )
    return traced
