"""What the editor asks of the program around it."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from viewer.scene.scene import Scene


class HostRequests(Struct):
    clipboard: Callable[[str], object] = lambda text: None
    warm_up: Callable[[Scene], object] = lambda scene: None
    """Does in a loading thread what the first frame of a scene would otherwise wait for."""
    save_report: Callable[..., object] = lambda *_: None
    """As `viewer.save_report`, whose pictures need a graphics context of the host's."""
    has_desktop: bool = True
    """False where the user sits at another machine, and would not see the system's file dialog."""
    screenshot_to: Path | None = None
    closed: bool = False
