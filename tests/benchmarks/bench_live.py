"""A script's loop that deforms a mesh, in a real window, beside Polyscope."""

import os
import time
from dataclasses import replace
from itertools import product

import numpy as np

from tests.benchmarks import inputs
from tests.benchmarks.harness import OURS, Row, in_new_process
from tests.window.desktop import Desktop

SIZE, PIXEL = (1280, 720), (650, 350)
EYE, FOV = (0.0, 0.0, 3.5), 45.0
ROUNDS = 15


def live(options):
    """New vertices, a frame at full detail and a pick. Each viewer has a process and a window to itself."""
    with Desktop() as desktop:
        for triangles, floor in product((100_000, 1_000_000), (True, False)):
            runs = {
                name: in_new_process(_measure, start, triangles, floor, desktop.display)
                for name, start in {OURS: _pickview, "Polyscope": _polyscope}.items()
            }
            assert np.allclose(*(point for _, point in runs.values()), atol=0.02)
            work = f"New vertices, a frame and a pick: {triangles:,} triangles, {floor=}"
            yield Row(work, "ms", {name: 1e3 * seconds for name, (seconds, _) in runs.items()})


def _measure(start, triangles, floor, display):
    os.environ["DISPLAY"] = display
    vertices, faces = inputs.bumpy_sphere(triangles)
    update, times = start(vertices, faces, floor), []
    for turn in range(ROUNDS + 2):  # The first two warm up.
        moved = vertices + 0.05 * np.sin(4 * vertices[:, ::-1] + 0.3 * turn)
        began = time.perf_counter()
        point = update(moved)
        times.append(time.perf_counter() - began)
    return np.median(times[2:]), tuple(point)


def _pickview(vertices, faces, floor):
    import viewer

    window = viewer.Window(viewer.Mesh(vertices, faces), viewer.Camera(EYE, (0, 0, 0), fov=FOV), SIZE)
    part, picker = window.scene[0], viewer.Picker(window.scene)
    window._editor.viewport.style = replace(window._editor.viewport.style, grid=floor)
    while not window._editor.workspace.queries_ready or not window._controller.idle_seconds():
        window.step()

    def update(moved):
        part.shape = part.shape.with_vertices(moved)
        window.step(0)
        return picker.pick(window.camera, PIXEL, SIZE).point

    return update


def _polyscope(vertices, faces, floor):
    import polyscope

    polyscope.set_use_prefs_file(False)
    polyscope.set_verbosity(0)
    polyscope.set_window_size(*SIZE)
    polyscope.init()
    polyscope.set_ground_plane_mode("tile" if floor else "none")  # Its default also mirrors the mesh.
    polyscope.set_max_fps(-1)
    polyscope.set_enable_vsync(False)
    mesh = polyscope.register_surface_mesh("part", vertices, faces)
    polyscope.set_vertical_fov_degrees(FOV)
    polyscope.look_at(EYE, (0, 0, 0))

    def update(moved):
        mesh.update_vertex_positions(moved)
        polyscope.frame_tick()
        return polyscope.pick(screen_coords=PIXEL).position

    return update


BENCHMARKS = {"live": live}
