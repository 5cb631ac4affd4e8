"""What a plain start may import. Each of these libraries would add tens of milliseconds to it."""

import subprocess
import sys

import numpy as np

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.benchmarks.model_files import write_ply
from viewer.editor.files import preferences
from viewer.scene.shapes.primitives import box

NOT_FOR_A_CLICK = {
    *("IPython", "OpenEXR", "cascadio", "cffi", "cmap", "jupyter_rfb", "laspy", "lazrs", "matplotlib"),
    *("open3d", "pandas", "pycparser", "pye57", "pyvista", "scipy", "tqdm", "trimesh", "vtkmodules", "yaml"),
    *(
        "viewer.kernels.fitting",
        "viewer.kernels.frustum",
        "viewer.kernels.geodesics",
        "viewer.kernels.solids",
    ),
    *("asyncio", "pyglm", "viewer.kernels.proximity", "viewer.kernels.tlas.single_level"),
    *("numba", "numpy.ma", "PIL", "pyrr", "viewer.formats.landmarks", "viewer.formats.scene_file"),
    *("viewer.editor.report.page", "viewer.formats.models.gltf", "viewer.picking.comparing.icp"),
}
PROGRAM = """
import sys
from viewer.cli import main
from viewer.editor.state.workspace import Workspace

def take_picker(workspace, picker, take=Workspace._take_picker):
    print(*sys.modules, flush=True)
    take(workspace, picker)

Workspace._take_picker = take_picker
main()
"""
WITH_LATE_PANELS = """
import os, sys, time
from viewer.cli import main

class Waiting:
    def find_spec(self, name, *_, go=sys.argv.pop(1)):
        while name == "viewer.app.desktop.panels" and not os.path.exists(go):
            time.sleep(0.02)

sys.meta_path.insert(0, Waiting())
main()
"""
WATCHING_THE_ENVIRONMENT = """
import sys, threading
from viewer.cli import main

def audit(event, arguments):
    if event in ("os.putenv", "os.unsetenv") and threading.active_count() > 1:
        print(event, *arguments, file=sys.stderr, flush=True)

sys.addaudithook(audit)
main()
"""


def test_the_first_click_waits_for_no_library_of_another_feature(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKVIEW_STATE", str(tmp_path))
    write_ply(model := tmp_path / "model.ply", *bumpy_sphere(500))
    for each in (model, box()):  # The compiler imports more.
        viewer.Picker(each).prepare()
    program = (sys.executable, "-c", PROGRAM)
    window = desktop.open(model, "--print-picks", "--size", 640, 480, program=program)
    imported = set(window.next_line().split())
    assert "llvmlite" in imported
    assert sorted(imported & NOT_FOR_A_CLICK) == []
    assert window.pick(320, 240)["kind"] == "triangle"


def test_a_click_on_points_and_lines_needs_no_numba():
    program = """if True:
        import sys, numpy as np, viewer
        scene, camera = viewer.Scene(), viewer.Camera((0, 0, 9), (0, 0, 0), ortho_height=8)
        scene.add(viewer.Mesh(np.random.default_rng(0).random((5000, 3)) * (1, 1, 0)))
        scene.add(viewer.Mesh([(-2, -1, 0), (-2, 1, 0)], lines=[(0, 1)]))
        picker = viewer.Picker(scene)
        picker.prepare()
        for pixel in ((450, 350), (202, 400)):
            print(picker.pick_all(camera, pixel, (800, 800))[0].kind)
        print("numba" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)  # It may compile.
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"point", b"line", b"False"]


def test_a_click_on_the_empty_window_is_answered_on_the_model(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKVIEW_STATE", str(tmp_path))
    write_ply(model := tmp_path / "model.ply", *bumpy_sphere(500))
    window = desktop.open(model, "--print-picks", "--size", 640, 480, at_once=True)
    scene = viewer.load(model)
    expected = viewer.Picker(scene).pick(scene.opening_camera((640, 480)), (300, 250), (640, 480))
    assert window.pick(300, 250)["point"] == list(expected.point)


def test_the_model_answers_a_click_before_the_panels_are_imported(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKVIEW_STATE", str(tmp_path))
    write_ply(model := tmp_path / "model.ply", *bumpy_sphere(500))
    program = (sys.executable, "-c", WITH_LATE_PANELS, tmp_path / "go")
    window = desktop.open(model, "--print-picks", "--size", 640, 480, program=program, at_once=True)
    assert window.pick(320, 240)["kind"] == "triangle"
    highlighted = window.settled_picture()
    red, _, blue = highlighted[240, 300].astype(int)
    assert red > blue  # The model is a bluish grey.
    assert window.title == "pickview"
    (tmp_path / "go").touch()
    window.wait_for_title("model.ply")
    readout = np.s_[30:120, 400:630]
    assert (window.settled_picture()[readout] != highlighted[readout]).any(axis=2).mean() > 0.5
    assert window.errors == ""


def test_a_key_that_is_pressed_before_the_panels_are_there_is_not_lost(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKVIEW_STATE", str(tmp_path))
    write_ply(model := tmp_path / "model.ply", *bumpy_sphere(500))
    program = (sys.executable, "-c", WITH_LATE_PANELS, tmp_path / "go")
    window = desktop.open(model, "--print-picks", "--size", 640, 480, program=program, at_once=True)
    window.pick(320, 240)
    window.keys("ctrl+q")
    (tmp_path / "go").touch()
    assert window.process.wait(30) == 0
    assert window.errors == ""


def test_a_background_on_the_command_line_goes_before_the_last_theme(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKVIEW_STATE", str(tmp_path))
    preferences.keep("theme", "light")
    write_ply(model := tmp_path / "model.ply", *bumpy_sphere(500))
    for options, is_light in (((), True), (("--background", "dark"), False)):
        window = desktop.open(model, "--size", 640, 480, *options)
        assert (window.settled_picture()[60, 600].mean() > 128) == is_light
        window.kill()


def test_no_thread_changes_the_environment_while_the_driver_may_read_it(desktop, tmp_path, monkeypatch):
    """C's `setenv` frees what `getenv` is searching."""
    monkeypatch.setenv("PICKVIEW_STATE", str(tmp_path))
    write_ply(model := tmp_path / "model.ply", *bumpy_sphere(500))
    viewer.Picker(model).prepare()
    program = (sys.executable, "-c", WATCHING_THE_ENVIRONMENT)
    window = desktop.open(model, "--print-picks", "--size", 640, 480, program=program)
    assert window.pick(320, 240)["kind"] == "triangle"
    assert window.errors == ""
