"""Keeps the deviation field true to the compared models as they move and reload."""

from dataclasses import replace

from viewer.editor.state.jobs import Job
from viewer.editor.state.workspace import Workspace
from viewer.geometry.arrays import Floats
from viewer.picking.comparing.deviation import (
    Comparison,
    DeviationInputs,
    find_deviation,
    inputs_of,
    show_deviation,
)
from viewer.scene.comparison import underived


class DeviationUpdater:
    def __init__(self, workspace: Workspace) -> None:
        self.comparison: Comparison | None = None
        """None while it is being computed."""
        self._workspace = workspace
        self._seen: object = None
        self._inputs: DeviationInputs | None = None
        self._job: Job | None = None

    def keep_up(self) -> None:
        workspace, scene = self._workspace, self._workspace.scene
        pair, is_dragged = scene.comparison, workspace.history.previewed is not None
        if (seen := (scene, scene.journal.revision, is_dragged)) == self._seen or workspace.jobs.busy:
            return
        self._seen = seen
        inputs = inputs_of(scene, pair) if pair else None
        if inputs != self._inputs:
            # The old values go at once, so that no click reads one that is no longer true.
            scene.drop_deviation()
            if self._job:
                workspace.jobs.cancel(self._job)
            self._inputs, self.comparison, self._job = inputs, None, None
        if pair is None or inputs is None:
            return
        if self.comparison is None:
            if self._job is None and not is_dragged:
                self._job = workspace.jobs.start(
                    "Comparing", lambda: find_deviation(*inputs), self._take, blocking=False
                )
            return
        if self.comparison.tolerance != pair.tolerance:
            self.comparison = replace(self.comparison, tolerance=pair.tolerance)
        if any(underived(mesh := scene.shape_of(number)) is mesh for number, *_ in inputs[0].meshes()):
            show_deviation(scene, inputs, self.comparison.deviation)

    def _take(self, deviation: Floats) -> None:
        self.comparison, self._seen = Comparison(deviation), None
