"""Commands on animations and joints."""

from viewer.editor.commands.action import Action
from viewer.editor.commands.coloring import show_field
from viewer.editor.editor import Editor
from viewer.editor.posing.joints import shown_joint
from viewer.editor.state.selection import select
from viewer.scene.selection import Selection
from viewer.scene.shapes.deformer import WEIGHT_FIELD

FRAME_SECONDS = 1 / 30


def animation_choices(editor: Editor) -> list[Action]:
    names = tuple(editor.scene.animations)
    choices = [("Stored pose", ()), *((name, (name,)) for name in names)] if names else []
    if len(names) > 1:
        choices.append(("All together", names))
    return [
        Action(
            f"animation:{row}",
            label,
            lambda e, chosen=chosen: e.player.choose(chosen),  # type: ignore[misc]
            checked=lambda e, chosen=chosen: set(e.player.pose.animations) == set(chosen),  # type: ignore[misc]
        )
        for row, (label, chosen) in enumerate(choices)
    ]


def toggle_weights(editor: Editor, joint: str) -> None:
    _show_weights(editor, None if shown_joint(editor.scene) == joint else joint)


def step_weights(editor: Editor) -> None:
    """Through the joints under the last click, the heaviest first, and back to the earlier colours."""
    joints, shown = list(editor.hit.joints or ()) if editor.hit else [], shown_joint(editor.scene)
    later = joints[joints.index(shown) + 1 :] if shown in joints else joints
    _show_weights(editor, later[0] if later else None)


def _show_weights(editor: Editor, joint: str | None) -> None:
    scene, player = editor.scene, editor.player
    if shown_joint(scene) is None:
        player.field_before_weights = scene.coloring
    if joint is None:
        scene.coloring, player.field_before_weights = player.field_before_weights, None
    else:
        show_field(editor, WEIGHT_FIELD + joint)


def skin_at_hand(editor: Editor) -> int | None:
    """The skinned object that was clicked, or else whose joint or self is selected or on display."""
    scene = editor.scene
    if not (skins := scene.skins):
        return None
    if editor.hit and editor.hit.object_id in skins:
        return editor.hit.object_id
    selected, shown = set(scene.selection.objects[: len(scene.joints) + 1].tolist()), shown_joint(scene)
    chosen = [
        number for number, joints in skins.items() if not selected.isdisjoint([number, *joints.values()])
    ]
    return next(iter(chosen or (number for number, joints in skins.items() if shown in joints)), None)


def joint_at_hand(editor: Editor) -> int | None:
    """The joint whose weights are shown, or else the heaviest under the last click."""
    if (number := skin_at_hand(editor)) is None:
        return None
    joints, clicked = editor.scene.skins[number], editor.hit and editor.hit.joints
    wanted = [shown_joint(editor.scene) or "", *(clicked or ())]
    return next((joints[name] for name in wanted if name in joints), None)


def rotate_joint(editor: Editor) -> None:
    if (joint := joint_at_hand(editor)) is not None:
        if editor.player.playing:
            editor.player.toggle()
        select(editor.workspace, Selection.of("object", joint))
        editor.use(editor.tools.move)
        editor.tools.move.operation = "rotate"
