"""Colours and spacing. A colour has a value in the dark theme and one in the light theme."""

from contextvars import ContextVar
from typing import TypeAlias

from imgui_bundle import imgui
from msgspec import Struct

Rgba: TypeAlias = tuple[float, float, float, float]


class Themed(Struct, frozen=True):
    dark: Rgba
    light: Rgba


Colour: TypeAlias = Themed | Rgba
is_light: ContextVar[bool] = ContextVar("is_light", default=False)


def _themed(dark: str, light: str, alpha: float = 1.0) -> Themed:
    def parsed(code: str) -> Rgba:
        red, green, blue = (part / 255 for part in bytes.fromhex(code))
        return red, green, blue, alpha

    return Themed(parsed(dark), parsed(light))


TEXT, MUTED = _themed("e6e9ef", "1d2330"), _themed("98a1b3", "5b6577")
PANEL, BAR = _themed("1c1f26", "fbfbfc"), _themed("15171d", "f1f2f5")
ACCENT, WARNING = _themed("ffa630", "a84f00"), _themed("ff7b72", "c4271c")
ACTIVE, HOVERED = _themed("5a4224", "ffe2bb"), _themed("3b4353", "d9dde5")
POPUP = _themed("262a34", "ffffff")
CLEAR = _themed("000000", "ffffff", 0)
HALO = _themed("080a0f", "ffffff", 0.8)
"""Around what is drawn over the scene, to keep it legible on a surface of any colour."""
AXES = _themed("f26d6d", "cf3434"), _themed("7ed37e", "1f8434"), _themed("64a8ff", "1c66d1")
ROLES: dict[str, Themed] = {
    "hit": _themed("ffffff", "141821"),
    "normal": _themed("6fd6ff", "0873b0"),
    "hover": _themed("a8d4ff", "1c5fbd"),
    "landmark": _themed("ff7ac6", "bf1678"),
    "measure": _themed("ffe066", "7a4a00"),
    "section": _themed("5eead4", "08796d"),
    "faint": _themed("c5ccd9", "39414f", 0.45),
    "met": AXES[1],
    "warning": WARNING,
}
FONT_SIZE = 15.0

_COLOURS = {
    TEXT: "text input_text_cursor",
    MUTED: "text_disabled",
    PANEL: "window_bg title_bg title_bg_active title_bg_collapsed",
    POPUP: "popup_bg",
    BAR: "menu_bar_bg",
    CLEAR: "scrollbar_bg child_bg",
    _themed("2e3440", "e8eaef"): "frame_bg button checkbox_selected_bg",
    HOVERED: "frame_bg_hovered frame_bg_active button_hovered header_hovered",
    _themed("4b5466", "b4bac6"): "scrollbar_grab scrollbar_grab_hovered scrollbar_grab_active",
    _themed("323845", "cfd4dd"): "border separator",
    ACTIVE: "header header_active button_active text_selected_bg",
    ACCENT: "check_mark plot_histogram nav_cursor drag_drop_target",
    _themed("8a5f27", "f0b060"): "slider_grab slider_grab_active",
    _themed("000000", "30343c", 0.45): "modal_window_dim_bg",
}
_LENGTHS = {
    "window_rounding": 7,
    "popup_rounding": 6,
    "frame_rounding": 4,
    "grab_rounding": 3,
    "scrollbar_size": 10,
    "scrollbar_rounding": 5,
    "grab_min_size": 14,
    "selectable_rounding": 3,
}
_SPACINGS = {
    "window_padding": (10, 8),
    "frame_padding": (7, 4),
    "item_spacing": (6, 5),
    "item_inner_spacing": (5, 4),
    "cell_padding": (4, 1),
    "window_min_size": (8, 8),
}


def apply_colours(light: bool) -> None:
    is_light.set(light)
    style = imgui.get_style()
    for colour, names in _COLOURS.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), rgba(colour))


def apply_theme(scale: float) -> None:
    """The dark colours, and the lengths."""
    apply_colours(light=False)
    style = imgui.get_style()
    for name, length in _LENGTHS.items():
        setattr(style, name, round(length * scale))
    for name, (x, y) in _SPACINGS.items():
        setattr(style, name, (round(x * scale), round(y * scale)))
    style.font_size_base, style.font_scale_dpi = FONT_SIZE, scale
    style.window_menu_button_position = imgui.Dir.right


def rgba(colour: Colour) -> Rgba:
    """In the theme that is being drawn."""
    if isinstance(colour, Themed):
        return colour.light if is_light.get() else colour.dark
    return colour


def packed(colour: Colour, opacity: float = 1.0) -> int:
    """A colour as a draw list or a style takes it."""
    red, green, blue, alpha = rgba(colour)
    return imgui.color_convert_float4_to_u32((red, green, blue, alpha * opacity))
