"""`viewer.save_report`: the report, drawn with no window."""

from typing import Any

from viewer.app.offscreen import render
from viewer.defaults import DEFAULT_SIZE
from viewer.editor.report.page import write_report
from viewer.formats.common.atomic import PathLike
from viewer.geometry.arrays import Size
from viewer.scene.camera import Camera
from viewer.scene.conversion import as_scene


def save_report(
    scene: Any,
    path: PathLike,
    camera: Camera | None = None,
    size: Size = DEFAULT_SIZE,
    title: str | None = None,
) -> None:
    """Write one HTML page with pictures and the tables of measurements, landmarks and deviation.

    `camera` and the proportions of `size` give the first picture. Raises SaveError.
    """
    scene = as_scene(scene)
    write_report(scene, path, render, camera or scene.opening_camera(size), size, title)
