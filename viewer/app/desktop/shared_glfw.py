"""The glfw package, on the same GLFW library that ImGui's back end is linked to."""

import ctypes
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path

_LIBRARY = {"darwin": "libglfw.3.dylib", "win32": "glfw3.dll"}.get(sys.platform, "libglfw.so.3")


def _choose_imguis_library() -> None:
    """Importing imgui_bundle would do the same, but takes 50 ms in which the driver can start."""
    package = find_spec("imgui_bundle")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'imgui_bundle'")
    folder = Path(package.origin).parent
    if (folder / _LIBRARY).exists():
        os.environ.setdefault("PYGLFW_LIBRARY", str(folder / _LIBRARY))
    if sys.platform == "linux":
        # Linked after the driver, it would hold on to that, and no second window would open.
        for suffix in EXTENSION_SUFFIXES:
            if (extension := folder / f"_imgui_bundle{suffix}").exists():
                ctypes.CDLL(str(extension))


_choose_imguis_library()

import glfw  # noqa: E402
from moderngl_window.context.glfw import Window as GlfwWindow  # noqa: E402

__all__ = ["GlfwWindow", "glfw"]
