"""Plays the scene's animations. Like the camera, the pose is saved with the scene but is no edit."""

from collections.abc import Sequence
from typing import NamedTuple

from viewer.editor.input.gestures import Press
from viewer.editor.input.pointer import Pointer
from viewer.editor.state.workspace import Workspace
from viewer.picking.hits.hit import Hit
from viewer.scene.animation.placed_rig import PlacedRig, Pose
from viewer.scene.fields.coloring import Coloring
from viewer.scene.scene import Scene


class _PosedClick(NamedTuple):
    hit: Hit
    press: Press
    crossing: int
    rigs: tuple[PlacedRig, ...]
    state: object


class Player:
    def __init__(self, workspace: Workspace, pointer: Pointer) -> None:
        self._workspace, self._pointer = workspace, pointer
        self.speed = 1.0
        self.scrubbing = False
        """Whether the timeline's handle is held."""
        self.field_before_weights: Coloring | None = None
        """What coloured the scene before a joint's weights did."""
        self._played: Scene | None = None
        self._last_time: float | None = None
        self._click: _PosedClick | None = None

    @property
    def playing(self) -> bool:
        return self._played is self._workspace.scene and bool(self.pose.animations)

    @property
    def running(self) -> bool:
        """Whether time passes. It waits for a click, which so meets the pose that it was aimed at."""
        workspace, pointer = self._workspace, self._pointer
        is_clicking = (pointer.pressed and not pointer.dragging) or pointer.has_waiting_clicks
        is_held = self.scrubbing or is_clicking or workspace.jobs.busy or workspace.history.previewed
        return self.playing and not is_held

    @property
    def pose(self) -> Pose:
        """All the animations that are shown, at the time of the first."""
        poses = [placed.pose for placed in self._workspace.scene.rigs if placed.pose.animations]
        names = dict.fromkeys(name for pose in poses for name in pose.animations)
        return Pose(tuple(names), poses[0].seconds) if poses else Pose()

    @property
    def duration(self) -> float:
        """Of those, or at rest of the one that playing would start."""
        known = self._workspace.scene.animations
        return max((known[name].duration for name in self.pose.animations or list(known)[:1]), default=0.0)

    def toggle(self) -> None:
        scene, starts = self._workspace.scene, not self.playing
        if starts and not self.pose.animations:
            scene.pose(0)
        self._played, self._last_time = scene if starts else None, None

    def choose(self, animations: Sequence[str]) -> None:
        """Play these from their start. With none, the stored pose is shown."""
        scene = self._workspace.scene
        with scene.lock:
            scene.pose(None)
            scene.pose(animations)
        self._played, self._last_time = scene if animations else None, None

    def seek(self, seconds: float) -> None:
        scene = self._workspace.scene
        if self.pose.animations:
            scene.retime(lambda _: seconds)
        else:
            scene.pose(0, seconds)

    def step(self, seconds: float) -> None:
        """Pause, and go on or back by this much."""
        self._played = None
        self.seek(min(max(round(self.pose.seconds + seconds, 3), 0.0), self.duration))

    def advance(self, now: float) -> None:
        """Call once a frame, after its clicks are answered and before it is drawn."""
        self._note_click()
        if not self.running or self._last_time is None:
            self._last_time = now if self.running else None
            return
        # In whole milliseconds, so that the time in the timeline is the time of the pose.
        passed = round((now - self._last_time) * self.speed, 3)
        self._last_time += passed / self.speed
        known = self._workspace.scene.animations

        def later(pose: Pose) -> float:
            duration = max(known[name].duration for name in pose.animations)
            return round((pose.seconds + passed) % duration, 3) if duration else 0.0

        if passed:
            self._workspace.scene.retime(later)

    def last_click(self) -> tuple[Scene, Press, int] | None:
        """The scene as it was posed at the click that is shown, the press, and which of its crossings."""
        workspace, kept = self._workspace, self._click
        if (click := workspace.click) is None:
            return None
        if click.press:
            return workspace.scene, click.press, click.index
        if not (kept and kept.state == self._state() and click.hit and _is_same_point(kept.hit, click.hit)):
            return None
        scene = workspace.scene.copy()
        scene.show_rigs(kept.rigs)
        return scene, kept.press, kept.crossing

    def _note_click(self) -> None:
        workspace = self._workspace
        if (click := workspace.click) and click.press and click.hit and workspace.scene.rigs:
            self._click = _PosedClick(
                click.hit, click.press, click.index, workspace.scene.rigs, self._state()
            )

    def _state(self) -> object:
        """What, besides the pose, decides what a click meets."""
        scene = self._workspace.scene
        rigs = [placed.rig for placed in scene.rigs]
        return self._workspace.document.version, rigs, scene.coloring and scene.coloring.hiding


def _is_same_point(a: Hit, b: Hit) -> bool:
    return (a.object_id, a.element, a.barycentric) == (b.object_id, b.element, b.barycentric)
