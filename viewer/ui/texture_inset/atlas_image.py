"""A picture in a rectangle of ImGui's font atlas, so that ImGui's own back end uploads it and frees it."""

from collections.abc import Sequence

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

LONGEST_SIDE = 640


class AtlasImage:
    def __init__(self) -> None:
        self._id: int | None = None
        self._written: NDArray[np.uint8] | None = None

    def draw(self, pixels: NDArray[np.uint8], low: Sequence[float], high: Sequence[float]) -> None:
        """RGBA, of at most `LONGEST_SIDE` a side, between two corners on the screen."""
        atlas, place, (height, width) = imgui.get_io().fonts, imgui.ImFontAtlasRect(), pixels.shape[:2]
        if self._id is None:
            self._id = atlas.add_custom_rect(LONGEST_SIDE, LONGEST_SIDE)
        atlas.get_custom_rect(self._id, place)  # It moves when the atlas grows, and its pixels with it.
        texture = atlas.tex_data
        if pixels is not self._written:
            self._written = pixels
            whole = texture.get_pixels_array().reshape(texture.height, texture.width, 4)
            whole[place.y : place.y + height, place.x : place.x + width] = pixels
            imgui.internal.im_font_atlas_texture_block_queue_upload(
                atlas, texture, place.x, place.y, width, height
            )
        first = place.x / texture.width, place.y / texture.height
        last = (place.x + width) / texture.width, (place.y + height) / texture.height
        imgui.get_window_draw_list().add_image(texture.get_tex_ref(), low, high, first, last)  # type: ignore[arg-type]
