"""Runs an action of the table, also for a key."""

from viewer.editor.commands import searching
from viewer.editor.commands.action import Action
from viewer.editor.commands.actions import ACTIONS, MENUS
from viewer.editor.commands.cancelling import cancel
from viewer.editor.editor import Editor

_BY_CHORD = {chord: action for action in ACTIONS.values() for chord in action.chords}


def perform(editor: Editor, action: Action) -> None:
    if action.available(editor):
        editor.prompts.attempt(lambda: action.run(editor))


def press_key(editor: Editor, chord: str, repeated: bool = False) -> None:
    if editor.panels.commands:
        searching.take_key(editor, MENUS, chord)
        return
    if chord in editor.additions.keys:
        editor.prompts.attempt(editor.additions.keys[chord])
        return
    action = _BY_CHORD.get(chord)
    if action is None or (repeated and not action.repeats):
        return
    # A drag previews from its start, so nothing may change under it. It can only be cancelled.
    if action.run is cancel or not (editor.pointer.dragging or editor.tools.move.dragging):
        perform(editor, action)
