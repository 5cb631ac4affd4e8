"""Which entries of the action table a right click offers."""

from viewer.editor.commands.action import Action, Menu
from viewer.editor.commands.actions import ACTIONS, COLOUR
from viewer.editor.editor import Editor
from viewer.editor.overlay.values import value_at
from viewer.picking.features.feature import Feature

_ON_ANNOTATION = ("delete_landmark", "delete_measurement")
_ON_SURFACE = ("measure_here", "measure_selection", "landmark_here")
_ON_DATA = ("hide_class", "joint_weights", "rotate_joint")
_ON_FIELD = ("pin_value", "largest_value")
_SELECTION = ("frame_selection", "select_parent", "hide", "isolate")
_COPYING = ("copy_point", "copy_hit", "explain")
_VIEW = ("frame_all", "reset_view", "orthographic")


def context_menu(editor: Editor, feature: Feature | None) -> Menu:
    """`feature` is the clicked one. What cannot be done now is left out."""
    scene, hit, request = editor.scene, editor.hit, editor.panels.context
    hides_something = (
        scene.element_masks or scene.shown.sum() < len(scene) or (scene.coloring and scene.coloring.hidden)
    )
    show_all = ("show_all",) if hides_something else ()
    of_selection = (*_SELECTION, *show_all), ("see_through", COLOUR)
    groups: tuple[tuple[str | Menu, ...], ...]
    if request and request.press is None:
        groups = ("measure_selection",), *of_selection
    elif hit:
        has_axis = feature and feature.radius and feature.axis
        values = (*_ON_DATA, *(() if value_at(scene, hit) is None else _ON_FIELD))
        is_on_face = hit.normal and hit.kind != "cap"
        sections = ("section_through_hole",) if has_axis else ("section_on_face",) if is_on_face else ()
        groups = _ON_ANNOTATION, (*_ON_SURFACE, *sections), values, *of_selection, _COPYING
    else:
        deselect = ("select_none",) if len(scene.selection) else ()
        groups = _ON_ANNOTATION, (*_VIEW, *show_all, *deselect), ("open", "find_command")
    entries: list[Action | Menu | None] = []
    for group in groups:
        found = [ACTIONS[each] if isinstance(each, str) else each for each in group]
        if offered := [each for each in found if _is_available(editor, each)]:
            entries += [*offered, None]
    return Menu("", entries[:-1])


def _is_available(editor: Editor, entry: Action | Menu) -> bool:
    return any(
        action.available(editor) for action in (entry.actions() if isinstance(entry, Menu) else [entry])
    )
