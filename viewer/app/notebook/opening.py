"""`viewer.widget`, which can be imported without the notebook's libraries."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from viewer.app.stepped_view import OnPick, check_view
from viewer.geometry.arrays import Size
from viewer.scene.camera import Camera
from viewer.scene.conversion import as_scene

if TYPE_CHECKING:
    from viewer.app.notebook.widget import Widget


def widget(
    scene: Any, camera: Camera | None = None, size: Size | None = None, *, on_pick: OnPick | None = None
) -> "Widget":
    """The viewer in a notebook, with the interface of `Window`. The kernel's machine needs no display.

    `size` is in CSS pixels. Without it, the viewer is as wide as the cell.
    """
    check_view(camera, size)
    if find_spec("jupyter_rfb") is None:
        raise ModuleNotFoundError(
            "the widget needs jupyter_rfb; "
            'install it with `pip install ".[notebook]"` in the project\'s folder',
            name="jupyter_rfb",
        )
    from viewer.app.notebook.widget import Widget

    return Widget(as_scene(scene), camera, size, on_pick)
