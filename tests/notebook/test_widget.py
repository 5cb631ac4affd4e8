"""The widget in a real JupyterLab, driven through Chromium's mouse and keyboard."""

import json
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest

import viewer
from tests.notebook.lab import Lab
from viewer.cli import main
from viewer.resources import DEMO, SCENES

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "notebook.ipynb"
SHEET = """
sheet = viewer.Mesh([[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]], [[0, 1, 2], [0, 2, 3]])
camera, size, picks = viewer.Camera((0, 0, 10), (0, 0, 0), ortho_height=6), (800, 480), []
view = viewer.widget(sheet, camera, size, on_pick=picks.append)
view
"""
MIDDLE = (400, 300)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """On a screen of 1.25 pixels to a CSS pixel, where rounding shows."""
    folder = tmp_path_factory.mktemp("lab")
    shutil.copytree(SCENES, folder / "scenes")
    with Lab(folder, scale=1.25) as lab:
        lab.run("import viewer")
        yield lab


@pytest.fixture(autouse=True)
def empty_notebook(lab):
    yield
    lab.clear()


def is_red(view):
    red, green, _ = view.picture()[420, 480].tolist()
    return red > 150 and green < 80


def test_a_click_finds_the_hit_of_the_command_line(lab, capsys):
    cell = lab.run('view = viewer.widget("scenes/demo.json", size=(800, 480), on_pick=print)\nview')
    view = lab.view(cell)
    assert view.frame_size == (1000, 600)
    view.click(523.5 / 1.25, 201.5 / 1.25)
    lab.wait(lambda: "Hit('torus'" in lab.output(cell), "the listener's line")
    main(["pick", str(lab.folder / "scenes/demo.json"), "--pixel", "523", "201", "--size", "1000", "600"])
    expected = json.loads(capsys.readouterr().out)
    assert json.loads(lab.value("view.hit.to_json()")) == expected

    view.keys("c")
    copied = lab.wait(lambda: lab.page.evaluate("navigator.clipboard.readText()"), "the clipboard")
    assert repr(expected["point"][0]) in copied

    table = lab.run("view.hit").locator("table")
    assert table.locator("tr", has_text="path").locator("td").inner_text() == "torus"


def test_navigation_tools_dialogs_and_resizing(lab):
    view = lab.view(lab.run(SHEET))
    view.drag(MIDDLE, (440, 300), button="right")
    lab.wait(lambda: lab.value("view.camera.target[0]") == pytest.approx(-0.5, abs=0.011), "the pan")
    lab.page.mouse.wheel(0, -300)
    lab.wait(lambda: lab.value("view.camera.ortho_height") < 5, "the zoom")

    view.click(*MIDDLE, button="right")
    lab.wait(lambda: lab.value("view._editor.panels.context is not None"), "the menu")
    view.keys("Escape")
    lab.wait(lambda: lab.value("view._editor.panels.context is None"), "the menu to close")

    view.keys("p")
    view.click(*MIDDLE)
    lab.wait(lambda: lab.value("len(view.scene.landmarks)") == 1, "the landmark")
    view.keys("Control+Shift+s")
    lab.wait(
        lambda: lab.value("view._editor.prompts.waiting and view._controller.idle_seconds() > 0"), "a dialog"
    )
    lab.page.evaluate("navigator.clipboard.writeText('marked')")
    view.keys("Control+v")
    lab.page.keyboard.type(" é.json\n")
    lab.wait((lab.folder / "marked é.json").exists, "the saved scene")

    view.drag((795, 475), (715, 435))
    lab.wait(lambda: view.frame_size == (900, 550), "the new size")


def test_a_held_key_flies(lab):
    view = lab.view(lab.run('view = viewer.widget("scenes/demo.json", size=(800, 480))\nview'))
    view.click(*MIDDLE)
    view.keys("Shift+Y")
    start = lab.value("view.camera.eye")
    lab.page.keyboard.down("w")
    lab.wait(lambda: lab.value("view.camera.eye")[2] < start[2] - 0.5, "the flight")
    lab.page.keyboard.up("w")
    lab.wait(lambda: lab.value("view._controller.idle_seconds() > 0.05"), "the flight to end")


def test_several_widgets_and_pictures_share_a_kernel(lab):
    first = lab.view(lab.run(SHEET))
    cell = lab.run("other = viewer.widget(viewer.Sphere(2), camera, size, on_pick=picks.append)\nother")
    lab.view(cell).click(*MIDDLE)
    picture = lab.run("view.scene[0].color = 'red'\nview.scene").locator("img")
    assert picture.get_attribute("src").startswith("data:image/png")
    first.click(*MIDDLE)
    lab.wait(lambda: lab.value("[hit.kind for hit in picks]") == ["sphere", "triangle"], "both clicks")
    lab.run("other.close()\nview.select()")
    assert cell.locator("img.pickview").count() == 0
    lab.wait(lambda: is_red(first), "the first one's new colour")


def test_a_cell_asks_for_points_and_later_cells_wait(lab):
    view = lab.view(lab.run(SHEET))
    lab.start("print('asking')\nhits = view.ask_for_points(2)")
    later = lab.start("print([hit.face for hit in hits])")
    lab.page.get_by_text("asking", exact=True).wait_for()
    view.click(480, 300)
    view.click(400, 150)
    assert lab.finish(later).strip() == "[0, 1]"


def test_a_click_meets_the_frame_in_the_browser_and_not_one_on_its_way(lab):
    view = lab.view(lab.run(SHEET))
    view.click(*MIDDLE)
    lab.wait(lambda: lab.value("len(picks)") == 1, "the picker")
    # The browser takes a frame at its next animation frame, which now never comes.
    lab.page.evaluate(
        "() => { window.saved = requestAnimationFrame; window.requestAnimationFrame = () => 0 }"
    )
    sent = lab.value("view._canvas.frames_sent")
    lab.value("setattr(view.scene[0], 'shape', sheet.with_vertices(sheet.vertices / 2 + (0, 0, 1)))")
    lab.wait(lambda: lab.value(f"view._canvas.frames_sent > {sent} or not view._canvas.is_ready"), "a frame")
    lab.page.mouse.down()
    lab.page.mouse.up()
    lab.page.evaluate("() => { window.requestAnimationFrame = saved }")
    lab.wait(lambda: lab.value("len(picks)") == 2, "the click")
    assert np.allclose(*lab.value("[list(hit.point) for hit in picks]"))


def test_an_interrupt_ends_the_loop_and_not_the_widget(lab):
    view = lab.view(lab.run(SHEET))
    loop = lab.start("""
        view.scene[0].color = "red"
        while view.step():
            view.scene[0].shape = sheet.with_vertices(sheet.vertices * (1, 1, -1))
    """)
    lab.wait(lambda: is_red(view), "the loop's colour")
    lab.interrupt()
    assert "KeyboardInterrupt" in lab.finish(loop)
    view.click(*MIDDLE)
    lab.wait(lambda: lab.value("len(picks)") == 1, "the click")


def test_job_click_a_mesh_that_a_loop_is_deforming(lab):
    sources = [cell.source for cell in nbformat.read(EXAMPLE, 4).cells if cell.cell_type == "code"]
    answered = lab.folder / "answered"
    sources.insert(1, "view.on_pick(lambda _: open('answered', 'ab', buffering=0).write(b'.'))")
    first, *_, last = [lab.start(source) for source in sources]  # as Run All does
    view = lab.view(first)
    width, height = view.frame_size
    ring, rest = viewer.Picker(viewer.load(DEMO)["torus"].shape), viewer.load(DEMO)["torus"].shape.vertices
    camera = ring.scene.opening_camera((width, height))
    # The ring's side, which stays under the pointer as the wave passes.
    side = np.floor(camera.project((0.78 * rest[:, 0].min(), 0, 0), (width, height))[0])
    for count in (1, 2, 3):
        before = view.picture()
        lab.wait(lambda before=before: not np.array_equal(view.picture(), before), "the ring to move")
        view.click(*(side + 0.5) / 1.25)
        # Two clicks that reach the kernel in one step would meet the same pose.
        lab.wait(lambda count=count: answered.exists() and answered.stat().st_size == count, "the hit")
    assert "data['lift']" in lab.finish(last)

    hits = [json.loads(each) for each in lab.value("[hit.to_json() for hit in hits]")]
    assert len({hit["data"]["lift"] for hit in hits}) == 3
    for hit in hits:
        assert np.allclose(camera.project(hit["point"], (width, height))[0], side)
        at_rest = np.dot(hit["barycentric"], rest[hit["vertices"]])
        assert np.allclose(hit["point"], at_rest + np.multiply(hit["data"]["lift"], (0, 1, 0)))
    lab.keep_picture("job-click-in-a-notebook", first, once="not view._editor.jobs.running")
