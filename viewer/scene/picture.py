"""The picture that a notebook shows for a scene."""

import io
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.scene.camera import Camera
    from viewer.scene.scene import Scene

_SIZE = (640, 400)


def png_of(scene: "Scene", camera: "Camera | None" = None) -> bytes | None:
    """None where nothing can be drawn. The notebook then shows the text, and `render` would say why."""
    from PIL import Image

    if not len(scene):
        return None
    try:
        # Drawing lies in a layer above, so it is reached as a caller would reach it.
        pixels = import_module("viewer").render(scene, camera, _SIZE)
    except Exception:
        return None
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return png.getvalue()
