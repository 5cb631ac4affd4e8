"""The joints of the skin that was clicked."""

from viewer.editor.commands.actions import ACTIONS
from viewer.editor.commands.dispatch import perform
from viewer.editor.editor import Editor
from viewer.editor.posing import commands
from viewer.editor.posing.joints import shown_joint
from viewer.ui import theme, widgets
from viewer.ui.layout import Column

_LINES = 4
"""As many joints as most files give a vertex."""


def joints_panel(editor: Editor, column: Column) -> None:
    if (number := commands.skin_at_hand(editor)) is None:
        return
    with column.panel("Joint weights###joints") as unfolded:
        if not unfolded:
            return
        scene, hit = editor.scene, editor.hit
        is_clicked = hit and hit.object_id == number
        weights = dict(zip(hit.joints or (), hit.weights or (), strict=True)) if hit and is_clicked else {}
        names, shown = list(dict.fromkeys([*weights, *scene.skins[number]])), shown_joint(scene)
        for row in widgets.visible_rows("joints", len(names), _LINES):
            name = names[row]
            detail = f"{weights[name]:.3f}" if name in weights else ""
            colour = theme.TEXT if detail or not weights else theme.MUTED
            if widgets.list_row(row, name, name == shown, detail, colour):
                commands.toggle_weights(editor, name)
            widgets.tooltip("Show where this joint pulls")
        if (joint := commands.joint_at_hand(editor)) is not None:
            action, label = ACTIONS["rotate_joint"], widgets.label(f"Rotate {scene.names[joint]}")
            if widgets.button(f"{label}###rotate", width=-1, enabled=action.available(editor)):
                perform(editor, action)
