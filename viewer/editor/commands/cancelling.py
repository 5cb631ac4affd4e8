"""Enter and Esc."""

from viewer.editor.editor import Editor
from viewer.scene.selection import Selection


def can_confirm(editor: Editor) -> bool:
    tools = editor.tools
    has_an_end = tools.current in (tools.measure, tools.align, tools.landmark)
    return bool(editor.panels.sheet or editor.panels.colour or has_an_end)


def confirm(editor: Editor) -> None:
    """Accept the innermost thing that is going on."""
    if editor.panels.sheet:
        editor.panels.sheet = None
    elif editor.panels.colour:
        editor.panels.colour = False
    else:
        editor.tools.current.confirm()


def cancel(editor: Editor) -> None:
    """Back out of the innermost thing that is going on."""
    if editor.pointer.dragging or editor.tools.move.dragging or editor.history.previewed:
        editor.pointer.cancel()
        editor.history.abandon()
        editor.tools.move.dragging = False
    elif editor.jobs.busy:
        editor.jobs.cancel_blocking()
    elif editor.panels.sheet:
        editor.panels.sheet = None
    elif editor.panels.colour:
        editor.panels.colour = False
    elif any(message.is_problem for message in editor.prompts.messages):
        editor.prompts.messages.clear()
    elif editor.pointer.flight.is_first_person:
        editor.pointer.flight.leave()
    elif editor.tools.current.reset():
        pass
    elif editor.tools.current is not editor.tools.select:
        editor.use(editor.tools.select)
    else:
        editor.scene.selection, editor.workspace.click = Selection(editor.scene.selection.mode), None
