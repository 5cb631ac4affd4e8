"""Says which channel is shown in place of the whole material, and offers the others."""

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.textures.channels import CHANNEL_HINTS, CHANNEL_LABELS, show_channel
from viewer.ui import widgets
from viewer.ui.layout import Column


def channel_panel(editor: Editor, column: Column) -> None:
    if (shown := editor.viewport.style.channel) == "material":
        return
    with column.panel("Channel  (Shift+T)###channel") as unfolded:
        if not unfolded:
            return
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##channel", CHANNEL_LABELS[shown], imgui.ComboFlags_.height_large):
            for channel, label in CHANNEL_LABELS.items():
                if imgui.selectable(label, channel == shown)[0]:
                    show_channel(editor, channel)
            imgui.end_combo()
        if hint := CHANNEL_HINTS.get(shown):
            widgets.hint(hint)
