"""Progress and messages, at the foot of the view."""

import time

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.state.jobs import Job
from viewer.ui import theme, widgets
from viewer.ui.layout import Flags, PanelLayout, Rectangle
from viewer.ui.widgets import em

# Work that ends sooner than this shows no progress, which would only flicker.
_PATIENCE_SECONDS = 0.25


def messages(editor: Editor, layout: PanelLayout, room: Rectangle, running: list[Job]) -> None:
    jobs = [job for job in running if job.label and time.monotonic() - job.started > _PATIENCE_SECONDS]
    if not (jobs or editor.prompts.messages):
        return
    width = max(room.width - em(4), em(8))
    flags = Flags.no_decoration | Flags.always_auto_resize
    with layout.window("messages", ((room.left + room.right) / 2, room.bottom), (0.5, 1), flags):
        if not imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
            imgui.internal.bring_window_to_display_front(imgui.internal.get_current_window())
        for index, message in enumerate(list(editor.prompts.messages)):
            imgui.push_id(index)
            if message.is_problem:
                widgets.text(widgets.icon("triangle_exclamation"), theme.WARNING)
                imgui.same_line()
            imgui.push_text_wrap_pos(min(em(40), width))
            imgui.text_unformatted(widgets.printable(message.text))
            imgui.pop_text_wrap_pos()
            if message.is_problem:
                imgui.same_line()
                if widgets.icon_button("xmark", "Dismiss  (Esc)", size=em()):
                    editor.prompts.messages.remove(message)
            imgui.pop_id()
        for job in jobs:
            _progress(editor, job, min(em(22), width))


def _progress(editor: Editor, job: Job, width: float) -> None:
    imgui.push_text_wrap_pos(width)
    imgui.text_unformatted(widgets.printable(job.label))
    imgui.pop_text_wrap_pos()
    if job.stage != job.label and imgui.get_item_rect_size().x + imgui.calc_text_size(job.stage).x < width:
        imgui.same_line()
        widgets.text(job.stage, theme.MUTED)
    if job.blocking:
        imgui.same_line()
        if widgets.icon_button("xmark", "Cancel  (Esc)", size=em()):
            editor.jobs.cancel(job)
    imgui.progress_bar(-imgui.get_time() - 1 if job.fraction is None else job.fraction, (width, em(0.3)), "")
