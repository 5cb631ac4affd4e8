"""Readies a scene for its first frame of animation."""

from viewer.picking.picker import Picker
from viewer.scene.scene import Scene


def prepare_posing(scene: Scene) -> None:
    """Pose a copy once, in a job, so that playing does not wait for the kernels that skin and refit."""
    if scene.animations:
        trial = scene.copy()
        picker, first = Picker(trial), next(iter(trial.animations.values()))
        picker.prepare()
        trial.pose(first.name, first.duration / 2)
        picker.prepare()
