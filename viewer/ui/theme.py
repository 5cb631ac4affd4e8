"""Colours and spacing."""

from imgui_bundle import imgui

Rgba = tuple[float, float, float, float]


def _rgba(code: str, alpha: float = 1.0) -> Rgba:
    red, green, blue = (part / 255 for part in bytes.fromhex(code))
    return red, green, blue, alpha


TEXT, MUTED = _rgba("e6e9ef"), _rgba("98a1b3")
PANEL, BAR = _rgba("1c1f26"), _rgba("15171d")
ACCENT, WARNING, CLEAR = _rgba("ffa630"), _rgba("ff7b72"), _rgba("000000", 0)
ACTIVE, HOVERED = _rgba("5a4224"), _rgba("363d4b")
AXES = _rgba("f26d6d"), _rgba("7ed37e"), _rgba("64a8ff")
ROLES: dict[str, Rgba] = {
    "hit": _rgba("ffffff"),
    "normal": _rgba("6fd6ff"),
    "hover": _rgba("a8d4ff"),
    "landmark": _rgba("ff7ac6"),
    "measure": _rgba("ffe066"),
    "section": _rgba("5eead4"),
    "faint": _rgba("c5ccd9", 0.45),
    "met": _rgba("7ed37e"),
    "warning": WARNING,
}
FONT_SIZE = 15.0

_FIELD, _LINE = _rgba("2a2f3a"), _rgba("323845")
_COLOURS = {
    TEXT: "text input_text_cursor",
    MUTED: "text_disabled",
    PANEL: "window_bg popup_bg title_bg title_bg_active title_bg_collapsed",
    BAR: "menu_bar_bg",
    CLEAR: "scrollbar_bg child_bg",
    _FIELD: "frame_bg button checkbox_selected_bg",
    HOVERED: "frame_bg_hovered frame_bg_active button_hovered header_hovered",
    _rgba("4b5466"): "scrollbar_grab",
    _LINE: "border separator",
    ACTIVE: "header header_active button_active text_selected_bg",
    ACCENT: "check_mark plot_histogram nav_cursor drag_drop_target",
    _rgba("8a5f27"): "slider_grab slider_grab_active",
    _rgba("000000", 0.45): "modal_window_dim_bg",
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


def apply_theme(scale: float) -> None:
    style = imgui.get_style()
    for colour, names in _COLOURS.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), colour)
    for name, length in _LENGTHS.items():
        setattr(style, name, round(length * scale))
    for name, (x, y) in _SPACINGS.items():
        setattr(style, name, (round(x * scale), round(y * scale)))
    style.font_size_base, style.font_scale_dpi = FONT_SIZE, scale
    style.window_menu_button_position = imgui.Dir.right


def packed(colour: Rgba, opacity: float = 1.0) -> int:
    """A colour as a draw list takes it."""
    return imgui.color_convert_float4_to_u32((*colour[:3], colour[3] * opacity))
