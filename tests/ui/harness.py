"""The real panels on a controller, with ImGui's input and layout but no OpenGL."""

from contextlib import contextmanager

from imgui_bundle import imgui

from viewer.app.input_router import InputRouter
from viewer.editor.input.gestures import NO_MODIFIERS
from viewer.ui import widgets
from viewer.ui.fonts import Fonts
from viewer.ui.interface import Interface
from viewer.ui.screen import Screen
from viewer.ui.theme import apply_theme

_BUTTONS = {"left": 0, "right": 1}


class Panels:
    """Stands where the controller's display would, and draws nothing."""

    is_waiting = False

    def __init__(self, user, size):
        self.user, self.screen = user, Screen(size, size)
        self.interface = Interface(user.editor, user.controller.overlay)
        self.router = InputRouter(user.editor, self.interface, self)
        user.editor.viewport.size = size

    @property
    def rectangles(self):
        return self.interface.layout.rectangles

    def frames(self, count=4):
        for _ in range(count):
            self.user.wait()
            imgui.new_frame()
            self.interface.draw_panels(None)
            self.interface.draw_overlay(self.screen)
            imgui.render()

    def click(self, x, y, button="left"):
        io = imgui.get_io()
        io.add_mouse_pos_event(x, y)
        self.router.move(x, y)
        self.frames(1)
        io.add_mouse_button_event(_BUTTONS[button], True)
        self.router.press(button, NO_MODIFIERS)
        self.frames(1)
        io.add_mouse_button_event(_BUTTONS[button], False)
        self.router.release(button)
        self.frames()

    def press(self, name):
        """A key that both ImGui and the action table know, such as Enter."""
        key = getattr(imgui.Key, {"Esc": "escape", "Down": "down_arrow"}.get(name, name.lower()))
        self.router.key_down(name, NO_MODIFIERS)
        imgui.get_io().add_key_event(key, True)
        imgui.get_io().add_key_event(key, False)
        self.frames()

    def type(self, text):
        imgui.get_io().add_input_characters_utf8(text)
        self.frames()


@contextmanager
def panels_of(user, size=(800, 600)):
    context = imgui.create_context()
    imgui.set_current_context(context)
    io = imgui.get_io()
    io.set_ini_filename("")
    io.display_size, io.backend_flags = size, imgui.BackendFlags_.renderer_has_textures
    token = widgets.fonts.set(Fonts())
    apply_theme(1)
    try:
        yield Panels(user, size)
    finally:
        widgets.fonts.reset(token)
        imgui.destroy_context(context)
