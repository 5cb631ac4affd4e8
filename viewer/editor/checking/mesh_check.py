"""Keeps the check's findings, and their colours, in step with the scene."""

from dataclasses import replace
from typing import TYPE_CHECKING

from viewer.editor.state.jobs import Job
from viewer.editor.state.viewport import Viewport
from viewer.editor.state.workspace import Workspace
from viewer.scene.events import ShapeEvent
from viewer.scene.faults.faces import meshes_of
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

if TYPE_CHECKING:
    from viewer.editor.checking.findings import FaultyPlace, Findings


class MeshCheck:
    def __init__(self, workspace: Workspace, viewport: Viewport) -> None:
        self._workspace, self._viewport = workspace, viewport
        self.is_on = False
        self.findings: dict[str, Findings] = {}
        """By kind. Empty until the check has run."""
        self.meshes: dict[int, Mesh] = {}
        """What was checked, by object."""
        self.is_outdated = False
        """Whether vertices have moved since. An animation would otherwise be checked at every frame."""
        self.uncolored: set[str] = set()
        self.visited: tuple[str, int, FaultyPlace] | None = None
        """The kind, the place's number within it, and the place."""
        self._scene: Scene | None = None
        self._revision = -1
        self._job: Job | None = None

    @property
    def is_running(self) -> bool:
        return self._job in self._workspace.jobs.running

    def toggle(self) -> None:
        self.is_on = not self.is_on
        if self.is_on:
            self.run()
        else:
            self._forget()

    def toggle_color(self, kind: str) -> None:
        self.uncolored ^= {kind}
        self._paint()

    def run(self) -> None:
        self._forget()
        scene = self._scene = self._workspace.scene
        with scene.journal.lock:
            self._revision, self.meshes = scene.journal.revision, meshes_of(scene)
        meshes = self.meshes
        self._job = self._workspace.jobs.start("Checking", lambda: _find(meshes), self._take, blocking=False)

    def keep_up(self) -> None:
        """Check again after a reload, or when a mesh has come or gone."""
        scene = self._workspace.scene
        if not self.is_on or (scene is self._scene and scene.journal.revision == self._revision):
            return
        with scene.journal.lock:
            changed = (
                scene.journal.changed_since(self._revision, ShapeEvent) if scene is self._scene else None
            )
            self._revision = scene.journal.revision
            if changed is None or _topologies(meshes_of(scene, changed)) != _topologies(
                {number: self.meshes[number] for number in changed.tolist() if number in self.meshes}
            ):
                self.run()
            else:
                self.is_outdated |= len(changed) > 0

    def _take(self, findings: "dict[str, Findings]") -> None:
        self.findings = findings
        self._paint()

    def _forget(self) -> None:
        if self._job:
            self._workspace.jobs.cancel(self._job)
        self.meshes, self.visited, self.is_outdated, self._scene = {}, None, False, None
        self._take({})

    def _paint(self) -> None:
        # The faults of UVs may cover whole sides of a model, so they go underneath.
        kinds = [kind for kind in reversed(self.findings) if kind not in self.uncolored]
        marks = tuple(each for kind in kinds for each in self.findings[kind].marks)
        self._viewport.style = replace(self._viewport.style, marks=marks)


def _topologies(meshes: dict[int, Mesh]) -> dict[int, object]:
    return {number: mesh.topology for number, mesh in meshes.items()}


def _find(meshes: dict[int, Mesh]) -> "dict[str, Findings]":
    from viewer.editor.checking.findings import findings_in  # In the job's thread, as it is slow to import.

    return findings_in(meshes)
