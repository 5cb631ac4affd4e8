import os

import numpy as np
import pytest
from PIL import Image

import viewer
from viewer.formats.common.companions import Companions
from viewer.formats.models.assembly.textures import Images


@pytest.fixture
def model(tmp_path):
    for name in ("model/Maps/Wood.png", "model/textures/bärk.png", "other/lib.mtl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("content")
    return tmp_path / "model" / "a.obj"


@pytest.mark.parametrize(
    ("reference", "name"),
    [
        ("maps\\\\WOOD.PNG", "model/Maps/Wood.png"),
        ("/home/artist/job/Maps/Wood.png", "model/Maps/Wood.png"),
        ("ba\N{COMBINING DIAERESIS}rk.png", "model/textures/bärk.png"),
        ("..\\other\\lib.mtl", "other/lib.mtl"),
        ("{root}/other/lib.mtl", "other/lib.mtl"),
    ],
)
def test_found(model, tmp_path, reference, name):
    assert Companions(model).find(reference.format(root=tmp_path)).samefile(tmp_path / name)


@pytest.mark.parametrize("reference", ["", ".", "Maps", "a\0b", "x" * 300, "../" * 2000])
def test_not_found(model, reference):
    assert Companions(model).find(reference) is None


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_not_a_file(model):
    os.mkfifo(model.parent / "pipe.png")
    assert Companions(model).find("pipe.png") is None


@pytest.mark.parametrize(
    "start",
    [
        "\\\\host.invalid\\share",
        "//host.invalid",
        "https://host.invalid",
        "file://host.invalid",
        "/net/host.invalid",
        "\\??\\UNC\\host.invalid",
        "../" * 30 + "net/host.invalid",
    ],
)
def test_another_host_is_never_asked(model, monkeypatch, start):
    asked = []
    # Nothing is looked up: the stand-in only notes what would have been.
    monkeypatch.setattr(Companions, "_follow", lambda self, path, parts: asked.append(path.joinpath(*parts)))
    Companions(model).find(f"{start}/wood.png")
    assert model.parent / "wood.png" in asked
    assert not [path for path in asked if "host.invalid" in str(path) and not _inside(path, model.parent)]


def _inside(path, folder):
    return os.path.normpath(path).startswith(str(folder))


def test_an_image_is_decoded_once_and_sixteen_bits_are_scaled(model):
    Image.fromarray(np.array([[0, 0x8000, 0xFFFF]], np.uint16)).save(model.parent / "deep.png")
    images = Images(viewer.Scene(), model)
    assert images.from_file("deep.png")[0].tolist() == [[0, 0, 0, 255], [128, 128, 128, 255], [255] * 4]
    assert images.from_file("./deep.png") is images.from_file("deep.png")
