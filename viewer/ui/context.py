"""Dear ImGui's context and OpenGL back end, for a window and for an offscreen picture alike."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from viewer.ui import widgets
from viewer.ui.fonts import Fonts


@contextmanager
def imgui_context() -> Iterator[None]:
    """Needs the OpenGL context to be current, on entry and on exit."""
    outer, context = imgui.get_current_context(), imgui.create_context()
    imgui.set_current_context(context)
    io = imgui.get_io()
    io.set_ini_filename("")
    io.config_input_text_cursor_blink = False  # an idle window draws nothing
    io.config_error_recovery_enable_assert = io.config_error_recovery_enable_tooltip = False
    imgui.backends.opengl3_init("#version 330 core")
    token = widgets.fonts.set(Fonts())
    try:
        yield
    finally:
        widgets.fonts.reset(token)
        imgui.backends.opengl3_shutdown()
        imgui.destroy_context(context)
        if outer:
            imgui.set_current_context(outer)


def begin_frame() -> None:
    widgets.fonts.get().load_wanted()
    imgui.backends.opengl3_new_frame()
    current = imgui.get_current_context()
    if current is None or not current.nav_move_submitted:
        imgui.new_frame()
        return
    # A field drops what is typed in the frame in which Tab reaches it, so that input waits for the next.
    waiting = imgui.ImVector_InputEvent(current.input_events_queue)
    current.input_events_queue.clear()
    imgui.new_frame()
    current.input_events_queue = waiting


@contextmanager
def unwinding() -> Iterator[None]:
    """Closes the windows and lists that an exception leaves open, so that the frame can go on."""
    state = imgui.internal.ErrorRecoveryState()
    imgui.internal.error_recovery_store_state(state)
    try:
        yield
    except Exception:
        imgui.internal.error_recovery_try_to_recover_state(state)
        raise


def paint() -> None:
    """End the frame and draw it into the framebuffer in use."""
    imgui.render()
    imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())


def drop_keys() -> None:
    """Those of this frame, and those that still wait."""
    io = imgui.get_io()
    io.clear_events_queue()
    io.clear_input_keys()


def has_queued_input() -> bool:
    """ImGui hands out fast typing and clicking over several frames."""
    current = imgui.get_current_context()
    return current is not None and len(current.input_events_queue) > 0
