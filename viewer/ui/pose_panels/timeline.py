"""Play, pause and scrub."""

from functools import partial

from imgui_bundle import imgui

from viewer.editor.commands.dispatch import perform
from viewer.editor.editor import Editor
from viewer.editor.posing.commands import animation_choices
from viewer.ui import theme, widgets
from viewer.ui.layout import Strips
from viewer.ui.number_field import typed_number
from viewer.ui.panels.bars import action_button
from viewer.ui.widgets import em

_SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0)
_NAME_WIDTH, _TIME_WIDTH, _SPEED_WIDTH = 9, 4, 3.2
"""In ems."""


def timeline(editor: Editor, strips: Strips) -> None:
    player = editor.player
    player.scrubbing = False
    if not editor.scene.animations:
        return
    with strips.bar("timeline"):
        action_button(editor, "play", "pause" if player.playing else "play")
        imgui.begin_disabled(editor.jobs.busy)
        imgui.same_line()
        _animation_choice(editor)
        imgui.same_line()
        length = f"of {player.duration:.3f} s"
        spacing = imgui.get_style().item_spacing.x
        _scrubber(
            editor, -(em(_TIME_WIDTH) + imgui.calc_text_size(length).x + em(_SPEED_WIDTH) + 3 * spacing)
        )
        imgui.same_line()
        _time_field(editor)
        imgui.same_line()
        widgets.text(length, theme.MUTED)
        imgui.same_line()
        _speed_choice(editor)
        imgui.end_disabled()


def _animation_choice(editor: Editor) -> None:
    shown = editor.player.pose.animations
    title = "Stored pose" if not shown else shown[0] if len(shown) == 1 else f"{len(shown)} together"
    imgui.set_next_item_width(em(_NAME_WIDTH))
    if imgui.begin_combo("##animation", widgets.label(title), imgui.ComboFlags_.height_large):
        for action in animation_choices(editor):
            is_shown = bool(action.checked and action.checked(editor))
            if imgui.selectable(f"{widgets.label(action.label)}##{action.id}", is_shown)[0]:
                perform(editor, action)
        imgui.end_combo()


def _scrubber(editor: Editor, width: float) -> None:
    player = editor.player
    imgui.set_next_item_width(width)
    moved, seconds = imgui.slider_float(
        "##time", player.pose.seconds, 0, player.duration, "", imgui.SliderFlags_.no_input
    )
    player.scrubbing = imgui.is_item_active()
    if moved:
        editor.prompts.attempt(partial(player.seek, min(round(seconds, 3), player.duration)))


def _time_field(editor: Editor) -> None:
    player = editor.player
    imgui.set_next_item_width(em(_TIME_WIDTH))
    with widgets.number_font():
        typed = typed_number("##seconds", f"{player.pose.seconds:.3f}", "", editor.prompts.note)
    if imgui.is_item_activated() and player.playing:
        player.toggle()
    widgets.tooltip("Type a time")
    if typed is not None:
        editor.prompts.attempt(partial(player.seek, typed))


def _speed_choice(editor: Editor) -> None:
    player = editor.player
    imgui.set_next_item_width(em(_SPEED_WIDTH))
    if imgui.begin_combo(
        "##speed", f"{player.speed:g}\N{MULTIPLICATION SIGN}", imgui.ComboFlags_.no_arrow_button
    ):
        for speed in _SPEEDS:
            if imgui.selectable(f"{speed:g}\N{MULTIPLICATION SIGN}", speed == player.speed)[0]:
                player.speed = speed
        imgui.end_combo()
    widgets.tooltip("Speed")
