from itertools import combinations

from imgui_bundle import imgui

import viewer
from viewer.ui.overlay_painter import OverlayPainter
from viewer.ui.screen import Screen


def test_labels_of_points_close_together_do_not_cover_each_other():
    context = imgui.create_context()
    try:
        io = imgui.get_io()
        io.set_ini_filename("")
        io.display_size, io.backend_flags = (800, 600), imgui.BackendFlags_.renderer_has_textures
        imgui.new_frame()
        painter, width, height = OverlayPainter(Screen((800, 600), (800, 600)), viewer.Camera()), 60, 13
        corners = [painter._free_place(400 + step, 300, width, height) for step in range(3)]
    finally:
        imgui.destroy_context(context)
    for (left, top), (other_left, other_top) in combinations(corners, 2):
        assert abs(left - other_left) >= width or abs(top - other_top) >= height
