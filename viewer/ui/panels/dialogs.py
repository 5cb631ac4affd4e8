"""Questions, which wait for an answer before anything else happens."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.ui import widgets
from viewer.ui.layout import Flags
from viewer.ui.widgets import em


@contextmanager
def modal(title: str, width: float) -> Iterator[None]:
    """Open for as long as it is drawn each frame. Its contents close it before they stop being drawn."""
    display = imgui.get_io().display_size
    if not imgui.is_popup_open(title):
        imgui.open_popup(title)
    imgui.set_next_window_pos((display.x / 2, display.y / 2), pivot=(0.5, 0.5))
    imgui.set_next_window_size((min(width, display.x - em(2)), 0))
    opened, _ = imgui.begin_popup_modal(title, None, Flags.no_move | Flags.no_resize)
    yield
    if opened:
        imgui.end_popup()


def enter_pressed() -> bool:
    """In the open dialog. The key that opened it must not answer it too."""
    keys = imgui.Key.enter, imgui.Key.keypad_enter
    return not imgui.is_window_appearing() and any(imgui.is_key_pressed(key, False) for key in keys)


def question_dialog(editor: Editor) -> None:
    question = editor.prompts.questions[0]
    labels = list(question.answers)
    with modal(question.title, em(30)):
        widgets.text(question.text, wrap=True)
        imgui.dummy((0, em(0.4)))
        chosen = None
        for label in labels:
            if widgets.button(f" {label} ", active=label == labels[0]):
                chosen = label
            imgui.same_line()
        if enter_pressed():
            chosen = labels[0]
        elif imgui.is_key_pressed(imgui.Key.escape, False) and not imgui.is_window_appearing():
            chosen = labels[-1]
        if chosen:
            imgui.close_current_popup()
    if chosen:
        editor.prompts.attempt(lambda: editor.prompts.answer(chosen))
