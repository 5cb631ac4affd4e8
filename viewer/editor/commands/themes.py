"""The dark and the light theme. The panels follow the view's background."""

from dataclasses import replace

from viewer.editor.editor import Editor
from viewer.editor.files import preferences


def is_light(editor: Editor) -> bool:
    return editor.viewport.style.background != "dark"


def switch_theme(editor: Editor) -> None:
    editor.viewport.style = replace(editor.viewport.style, background="dark" if is_light(editor) else "light")
    preferences.keep("theme", editor.viewport.style.background)


def recall_theme(editor: Editor) -> None:
    if preferences.recall("theme") == "light":
        editor.viewport.style = replace(editor.viewport.style, background="light")
