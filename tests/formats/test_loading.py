import os
import subprocess
import sys

import numpy as np
import pytest

import viewer
from tests.formats.models import plain_models as models
from tests.formats.models.plain_models import TRIANGLE, load, refusal
from viewer import progress
from viewer.formats.common.text import decode
from viewer.formats.landmarks import SUFFIXES
from viewer.formats.models.assembly.skipped import count_skipped_faces
from viewer.formats.models.scanning import text_file


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n\n<!DOCTYPE html>\n<html>", "web page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS"),
    ],
)
def test_what_is_no_model_is_named(tmp_path, suffix, content, cause):
    assert cause in refusal(tmp_path, f"a{suffix}", content).cause


def test_an_unknown_suffix_lists_the_known_ones(tmp_path):
    assert ".obj .stl" in refusal(tmp_path, "a.blend", "BLENDER").cause


@pytest.mark.parametrize(
    ("make", "cause"), [("stat", "no such file"), ("mkdir", "folder"), ("mkfifo", "pipe")]
)
def test_only_regular_files_are_opened(tmp_path, make, cause):
    if not hasattr(os, make):
        pytest.skip(f"this system has no {make}")
    if make != "stat":
        getattr(os, make)(tmp_path / "a.obj")
    with pytest.raises(viewer.LoadError, match=cause):
        viewer.load(tmp_path / "a.obj")


def test_notices_are_cut_off(tmp_path):
    scene = load(
        tmp_path, "a.obj", "".join(f"mtllib {number}.mtl\n" for number in range(80)) + TRIANGLE + "f 1 2 3"
    )
    assert len(scene.notices) == 51 and "30 more" in scene.notices[-1]


def test_a_model_outlives_its_file(tmp_path):
    scene = load(tmp_path, "a.ply", models.as_ply(np.eye(3), [[0, 1, 2]], "binary_little_endian"))
    (tmp_path / "a.ply").write_bytes(b"")
    assert scene.shapes[0].vertices.tolist() == np.eye(3).tolist()


def test_loading_reports_progress_and_can_be_cancelled(tmp_path, monkeypatch):
    def listen(stage, fraction):
        if fraction and fraction > 0.5:
            raise progress.Cancelled

    monkeypatch.setattr(text_file, "BLOCK_BYTES", 100)
    token = progress.listener.set(listen)
    with pytest.raises(progress.Cancelled):
        load(tmp_path, "a.obj", TRIANGLE * 100)
    progress.listener.reset(token)


def test_no_plain_format_imports_a_heavy_library(tmp_path):
    model = np.eye(3), [[0, 1, 2]]
    files = {
        "a.obj": models.as_obj(*model),
        "a.ply": models.as_ply(*model),
        "a.stl": models.as_ascii_stl(model[:1]),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    script = "import sys, viewer; list(map(viewer.load, sys.argv[1:])); print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", script, *(tmp_path / name for name in files)], text=True
    )
    assert not {"numba", "PIL", "charset_normalizer"} & set(modules.split())


@pytest.mark.parametrize("repeats", [1, 20_000])
def test_skipped_faces_are_counted_in_every_plane(repeats):
    vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [2, 0, 0], [1, 1, np.inf]]
    faces = np.tile([[0, 1, 2], [0, 2, 3], [0, 3, 1], [0, 1, 4], [1, 1, 2], [0, 1, 5]], (repeats, 1))
    scene = viewer.Scene()
    scene.add(viewer.Mesh(vertices, faces))
    scene.add(viewer.Mesh(vertices[::-1], faces[:1]))
    assert count_skipped_faces(scene) == 3 * repeats + 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["plain", "aé", "Ø12 µm €\r\n", "name,x\nNasenrücken,1\n"])
def test_decode(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_any_utf8_stays_utf8():
    rng = np.random.default_rng(0)
    for first, last in ((0x80, 0x250), (0x370, 0x700), (0x4E00, 0x9FFF), (0x1F300, 0x1F600)):
        text = "".join(f"{''.join(map(chr, rng.integers(first, last, 4)))},1,2,3\n" for _ in range(20))
        assert decode(text.encode()) == text
