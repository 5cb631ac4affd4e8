"""The glfw package, on the same GLFW library that ImGui's back end is linked to."""

# imgui_bundle points the package at its own library, and so must be imported first.
import imgui_bundle  # noqa: F401, I001
import glfw
from moderngl_window.context.glfw import Window as GlfwWindow

__all__ = ["GlfwWindow", "glfw"]
