"""A map of the hit's material, with the UV layout, the hit's triangle and its spot."""

import numpy as np
from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.textures.inset import ShownMap, TextureInset
from viewer.editor.textures.rows import MAP_LABELS
from viewer.geometry.arrays import Floats
from viewer.ui import theme, widgets
from viewer.ui.layout import Column
from viewer.ui.texture_inset.atlas_image import LONGEST_SIDE, AtlasImage
from viewer.ui.widgets import em

_ZOOM_STEP = 1.4
_LEAST_HEIGHT = 6
"""In ems."""
_REACH = 0.2
"""In ems: how far a click may miss the faces of the layout."""
_MOST_ASPECT = 8
"""A longer strip is shown stretched."""


class TexturePanel:
    def __init__(self, editor: Editor) -> None:
        self._editor, self.inset, self._image = editor, TextureInset(editor), AtlasImage()

    def draw(self, column: Column) -> None:
        if not self._editor.panels.texture_inset or (shown := self.inset.shown_map()) is None:
            return
        with column.panel("Texture  (Shift+U)###texture") as unfolded:
            if unfolded:
                self._map_choice(shown)
                if (places := self.inset.place_number()) and places[1] > 1:
                    self._places(*places)
                room = (column.spare_lines - 1) * imgui.get_text_line_height_with_spacing()
                pointed = self._view(shown, max(room, em(_LEAST_HEIGHT)))
                self._caption(shown, pointed)

    def _map_choice(self, shown: ShownMap) -> None:
        def label(name: str) -> str:
            return widgets.label(f"{MAP_LABELS[name]}: {shown.hit.texels[name]['texture'] or 'no name'}")  # type: ignore[index]

        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##map", label(shown.name), imgui.ComboFlags_.height_large):
            for name in shown.hit.texels:
                if imgui.selectable(label(name), name == shown.name)[0]:
                    self.inset.wanted = name
            imgui.end_combo()

    def _places(self, index: int, count: int) -> None:
        for icon, tip, step in (("chevron_left", "Previous place", -1), ("chevron_right", "Next place", 1)):
            if widgets.icon_button(icon, tip, enabled=not self._editor.jobs.busy):
                self.inset.go_to(index + step)
            imgui.same_line()
        imgui.align_text_to_frame_padding()
        widgets.text(f"{index + 1} of {count} places with this texel", theme.ACCENT)

    def _view(self, shown: ShownMap, height: float) -> Floats | None:
        """Returns the place in the image that the mouse is over."""
        width, shape = (
            imgui.get_content_region_avail().x,
            np.maximum(shown.size, shown.size.max() / _MOST_ASPECT),
        )
        extent = np.floor(shape * min(width / shape[0], height / shape[1]))
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + (width - extent[0]) // 2)
        corner = _array(imgui.get_cursor_screen_pos())
        pointed = self._take_mouse(shown, corner, extent)
        box, draw = self.inset.box, imgui.get_window_draw_list()

        def on_screen(places: Floats) -> list:
            return (corner + (places - box[0]) / (box[1] - box[0]) * extent).tolist()

        sharpness = min(imgui.get_io().display_framebuffer_scale.x, LONGEST_SIDE / extent.max())
        across, down = np.maximum(extent * sharpness, 1).astype(int).tolist()
        low, high = on_screen(box)
        draw.push_clip_rect(low, high, True)
        if picture := self.inset.picture(shown, (across, down)):
            self._image.draw(picture.pixels, *on_screen(picture.box))
        for a, b, c in on_screen(shown.triangles):
            draw.add_triangle(a, b, c, theme.packed(theme.HALO), em(0.26))
            draw.add_triangle(a, b, c, theme.packed(theme.ACCENT), em(0.13))
        if extent.max() * self.inset.zoom / shown.size.max() > em(0.6):
            texel = np.add(shown.hit.texels[shown.name]["texel"], [[0], [1]]) / shown.size
            first, last = on_screen(texel)
            draw.add_rect(first, last, theme.packed(theme.ROLES["hit"]))
        for colour, width in ((theme.HALO, 0.3), (theme.ROLES["hit"], 0.12)):
            draw.add_circle(on_screen(shown.spot), em(0.6), theme.packed(colour), thickness=em(width))
            draw.add_circle_filled(on_screen(shown.spot), 0.6 * em(width), theme.packed(colour))
        draw.pop_clip_rect()
        draw.add_rect(low, high, theme.packed(theme.MUTED, 0.4))
        return pointed

    def _take_mouse(self, shown: ShownMap, corner: Floats, extent: Floats) -> Floats | None:
        io, inset = imgui.get_io(), self.inset
        released = imgui.invisible_button("image", extent.tolist())
        imgui.set_item_key_owner(imgui.Key.mouse_wheel_y)  # or the panel would scroll too
        if imgui.is_item_active() and imgui.is_mouse_dragging(imgui.MouseButton_.left):
            inset.pan(-_array(io.mouse_delta) / extent / inset.zoom)
        if not imgui.is_item_hovered():
            return None
        place = inset.box[0] + (_array(io.mouse_pos) - corner + 0.5) / extent / inset.zoom
        if io.mouse_wheel:
            inset.zoom_at(shown, place, _ZOOM_STEP**io.mouse_wheel)
        was_dragged = _array(imgui.get_mouse_drag_delta(imgui.MouseButton_.left)).any()
        if released and not was_dragged and not self._editor.jobs.busy:
            inset.find(shown, place, em(_REACH) / extent / inset.zoom)
        return place

    def _caption(self, shown: ShownMap, pointed: Floats | None) -> None:
        if pointed is None:
            widgets.text("Click to find a spot, scroll to zoom", theme.MUTED)
            return
        column, row = np.clip(pointed * shown.size, 0, shown.size - 1).astype(int).tolist()
        stored = " ".join(f"{each:3}" for each in shown.texture.pixels[row, column].tolist())
        with widgets.number_font():
            widgets.text(f"{column} {row}: {stored}", theme.MUTED)


def _array(vector: imgui.ImVec2) -> Floats:
    return np.array([vector.x, vector.y])
