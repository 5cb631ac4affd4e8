"""A text field that takes a number in any locale's spelling."""

from collections.abc import Callable

from imgui_bundle import imgui

from viewer.formats.tables.cells import Numbers

_typing: dict[int, str] = {}
"""By field. ImGui gives the text only in the frames in which it changes."""


def read_number(text: str) -> float:
    """Raises a ValueError that quotes the text."""
    text = text.strip().removesuffix("°")
    return Numbers([text]).read(text)


def typed_number(
    name: str, shown: str, hint: str, complain: Callable[[str], object], blank: float | None = None
) -> float | None:
    """The number, in the frame in which the user ends an edit. `blank` stands for an emptied field."""
    _, text = imgui.input_text_with_hint(name, hint, shown, imgui.InputTextFlags_.auto_select_all)
    if imgui.is_item_edited():
        _typing[imgui.get_item_id()] = text
    if not imgui.is_item_deactivated_after_edit():
        return None
    if not (text := _typing.pop(imgui.get_item_id(), shown)).strip():
        return blank
    try:
        return read_number(text)
    except ValueError as error:
        complain(str(error))
        return None
