import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.window.desktop import Desktop

ROOT = Path(__file__).parents[1]
# The dependencies come from this environment, and pickview itself from the folder given first.
LAUNCHER = """
import sys
sys.path.insert(0, folder := sys.argv.pop(1))
from importlib.metadata import Distribution
command, = next(iter(Distribution.discover(path=[folder]))).entry_points.select(name="pickview")
main = command.load()
assert sys.modules["viewer"].__file__.startswith(folder)
sys.exit(main())
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_shader_and_scene_and_its_types(wheel):
    data = [path for folder in ("shaders", "scenes") for path in (ROOT / folder).rglob("*") if path.is_file()]
    wanted = {"viewer/py.typed", *(f"viewer/{path.relative_to(ROOT).as_posix()}" for path in data)}
    with zipfile.ZipFile(wheel) as archive:
        assert wanted <= set(archive.namelist())


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_a_wheel_installed_outside_the_checkout_opens_the_demo(wheel, tmp_path):
    site = tmp_path / "site"
    install = [
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-index",
        "--no-compile",
        "--target",
        site,
        wheel,
    ]
    subprocess.run([sys.executable, "-m", *install], check=True)
    with Desktop() as desktop:
        window = desktop.open(site, "--print-picks", program=(sys.executable, "-c", LAUNCHER), cwd=tmp_path)
        assert window.pick(610, 330)["object"] == "ball behind the hole"
        assert window.settled_picture()[300:360, 580:640, 0].mean() > 150, "the red ball is drawn"
        assert window.quit() == 0


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, viewer; viewer.Scene(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numba", "moderngl", "imgui_bundle", "glfw"} & set(loaded)
