import multiprocessing
import subprocess
import sys

import moderngl
import numpy as np
import pytest
from PIL import Image

import viewer
from tests.benchmarks.harness import memory_of
from tests.drawing.pictures import SIZE, assembly, hues_in
from viewer.app.errors import GraphicsError
from viewer.app.offscreen import offscreen, render, save_picture
from viewer.formats.common.atomic import SaveError


def test_pictures_repeat_and_leave_another_context_alone():
    first = render(assembly(), size=SIZE)
    assert (first.shape, first.dtype) == ((160, 240, 3), np.uint8)
    with offscreen((3, 2)) as screen:
        assert (render(assembly(), size=SIZE) == first).all()
        screen.framebuffer.clear(1, 0, 0)
        assert (screen.read() == (255, 0, 0)).all()


@pytest.mark.parametrize("size", [(1, 1), (7, 301)])
def test_an_empty_scene_is_all_background(size):
    scene = viewer.Scene()
    assert (hues_in(render(scene, size=size)) == -1).all()
    scene.add(viewer.Mesh(np.full((3, 3), np.nan), [[0, 1, 2]]))
    scene.add(viewer.Mesh(np.empty((0, 3))))
    scene.add(name="group")
    assert (render(scene, size=size) == render(viewer.Scene(), size=size)).all()


@pytest.mark.parametrize("size", [(0, 5), (5.5, 5), (5,), (100_000, 1), (16_000, 16_000)])
def test_a_bad_size_is_refused(size):
    with pytest.raises(ValueError, match="size"):
        render(viewer.Scene(), size=size)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_repeated_pictures_leave_memory_flat():
    def pictures(count):
        for _ in range(count):
            render(assembly(), size=(32, 32))

    pictures(15)
    assert memory_of(lambda: pictures(20))[1] < 80e6  # a context that is left behind holds 10 MB


def test_missing_opengl_says_what_still_works(monkeypatch):
    def refuse(*_, **__):
        raise Exception("libEGL.so.1 not loaded")

    monkeypatch.setattr(moderngl, "create_context", refuse)
    with pytest.raises(GraphicsError, match=r"OpenGL 3\.3.*pick and cast still work"):
        render(viewer.Scene())


@pytest.mark.skipif(sys.platform != "linux", reason="only EGL lists devices")
def test_a_device_that_does_not_start_is_passed_over(monkeypatch):
    def first_is_closed(*arguments, device_index, **settings):
        if device_index == 0:
            raise Exception("eglInitialize failed (0x3001)")
        return create(*arguments, device_index=device_index - 1, **settings)

    create = moderngl.create_context
    monkeypatch.setattr(moderngl, "create_context", first_is_closed)
    assert render(viewer.Scene(), size=(3, 2)).shape == (2, 3, 3)


def test_drawing_needs_no_display_and_no_numba():
    code = (
        "import os, sys, viewer; os.environ.pop('DISPLAY', None); scene = viewer.Scene();"
        "scene.add(viewer.Sphere()); viewer.render(scene); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_saved_picture_reads_back_and_never_replaces_a_source(tmp_path):
    pixels, path = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8), tmp_path / "view.PNG"
    save_picture(pixels, path)
    with pytest.raises(SaveError):
        save_picture(pixels[:1], path, [path])
    with pytest.raises(SaveError, match=r"\.png"):
        save_picture(pixels, tmp_path / "view.stl")
    with Image.open(path) as image:
        assert (np.array(image) == pixels).all()


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_draws_after_its_parent_has():
    scene = assembly()
    expected = render(scene, None, SIZE)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert (pool.apply_async(render, (scene, None, SIZE)).get(120) == expected).all()
        with pytest.raises(ValueError, match="size"):
            pool.apply_async(render, (scene, None, (0, 5))).get(120)
