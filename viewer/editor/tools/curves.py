"""The landmark tool's curves: drawing them point by point, dragging their points, and their settings."""

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from viewer.editor.overlay.shapes import Markers, OverlayShape
from viewer.editor.state.cached import Cached
from viewer.editor.state.data_set import DataSet
from viewer.editor.state.history import Edit, assignment
from viewer.editor.state.workspace import Workspace
from viewer.picking.curves import curve_points, evenly_spaced
from viewer.scene.annotations.anchoring import positions_of
from viewer.scene.annotations.types import Anchor, Measurement
from viewer.scene.curves.plans import CurvePlan, curves_in, fewest_points

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


class CurveEditor:
    """Every click is an edit of the scene, so a curve that is half drawn is saved and undone as any other."""

    def __init__(self, workspace: Workspace, data_set: DataSet) -> None:
        self._workspace, self._data_set = workspace, data_set
        self.drawing: CurvePlan | None = None
        """The curve that clicks add points to."""
        self.chosen: str | None = None
        self._passed_over: set[str] = set()
        self._markers: Cached[list[OverlayShape]] = Cached()

    def reset(self) -> bool:
        was_drawing = self.drawing is not None
        self.drawing = self.chosen = None
        self._passed_over.clear()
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
        self.drawing, self.chosen = CurvePlan(name, closed), name

    def resume(self, name: str) -> None:
        self.drawing, self.chosen = self.plans[name], name

    def add_point(self, plan: CurvePlan, anchor: Anchor) -> str | None:
        """Returns why the curve cannot go there, if so."""
        anchors, picker = self.anchors_of(plan.name), self._workspace.picker
        assert picker
        if anchors and (problem := _problem_of(picker, (anchors[-1], anchor))):
            return problem
        self.resume(plan.name)
        self._workspace.history.apply(self.edit("Add to curve", plan.name, (*anchors, anchor)))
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
        self.drawing = self.chosen = None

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

    def markers(self) -> list[OverlayShape]:
        """The semilandmarks, and the points that can be dragged. The lines are drawn as measurements."""
        picker, scene = self._workspace.picker, self._workspace.scene
        if picker is None:
            return []
        return self._markers.get(
            (picker, scene.journal.revision, scene.measurements), lambda: _markers(picker)
        )

    @property
    def _measurements(self) -> tuple[Measurement, ...]:
        return self._workspace.scene.measurements

    def _row_of(self, name: str) -> int:
        """For one that is not begun, the row that it will have."""
        rows = [row for row, plan in curves_in(self._measurements).items() if plan.name == name]
        return rows[-1] if rows else len(self._measurements)


def _problem_of(picker: "Picker", anchors: tuple[Anchor, ...]) -> str | None:
    try:
        curve_points(picker, anchors, closed=False)
    except ValueError as error:
        return str(error)
    return None


def _markers(picker: "Picker") -> list[OverlayShape]:
    points, measurements = [], picker.scene.measurements
    for row, plan in curves_in(measurements).items():
        try:
            line = curve_points(picker, measurements[row].anchors, plan.closed)
        except ValueError:  # Its label says why.
            continue
        points.append(evenly_spaced(line, plan.semilandmarks, plan.closed))
    if not points:
        return []
    picked = (anchor for row in curves_in(measurements) for anchor in measurements[row].anchors)
    handles = Markers(positions_of(picker.scene, picked), "measure", "ring")
    return [Markers(np.concatenate(points), "landmark", "dot"), handles]
