"""A slider for each morph target."""

from functools import partial

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.ui import theme, widgets
from viewer.ui.layout import Column
from viewer.ui.widgets import em

_SLIDER_WIDTH = 7
"""In ems."""


def morphs_panel(editor: Editor, column: Column) -> None:
    """Of the object that was clicked or selected, or else of the first that has targets."""
    scene = editor.scene
    if not (morphing := scene.morphing):
        return
    wanted = [*([editor.hit.object_id] if editor.hit else []), *scene.selection.objects[:1].tolist()]
    number = next((each for each in wanted if each in morphing), morphing[0])
    with column.panel("Morph targets###morphs") as unfolded:
        if not unfolded:
            return
        if len(morphing) > 1:
            widgets.text(scene.names[number], theme.MUTED)
            widgets.tooltip("Click another object for its targets")
        imgui.begin_disabled(editor.jobs.busy)
        for row, (name, weight) in enumerate(scene.morphs_of(number).items()):
            imgui.set_next_item_width(em(_SLIDER_WIDTH))
            moved, chosen = imgui.slider_float(f"{widgets.label(name)}##{row}", weight, 0, 1)
            widgets.tooltip("Ctrl+click to type a weight")
            if moved:
                editor.prompts.attempt(partial(scene.set_morphs, number, {name: round(chosen, 3)}))
            if imgui.is_item_activated() and editor.player.playing and scene.morphs_are_animated(number):
                editor.player.toggle()
        imgui.end_disabled()
