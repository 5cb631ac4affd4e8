import threading
from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.drawing.pictures import FACING, PLAIN, SIZE, scene_of
from viewer.drawing.creases import crease_lines, finding
from viewer.drawing.creases.finding import find_creases, known_creases
from viewer.geometry.transforms import rotation, scaling, transform_points, translation
from viewer.scene.shapes import primitives as shapes

BARE = replace(PLAIN, creases=False)


def soup(mesh, turned=False, doubled=False):
    corners = transform_points(rotation((1, 2, 3), 20), mesh.vertices)[mesh.triangles]
    if turned:
        corners[::3] = corners[::3, ::-1]
    if doubled:
        corners = np.concatenate([corners, corners[:, ::-1]])
    return viewer.Mesh(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3))


def pocketed_slab(cells):
    """Seen from +z, a floor from -0.5 to 0.5 lies a little below the rest, behind upright walls."""
    side = np.concatenate([np.linspace(*span, cells) for span in ((-0.9, -0.5), (-0.5, 0.5), (0.5, 0.9))])
    rows, columns = np.indices((len(side),) * 2).reshape(2, -1)
    heights = -0.1 * ((rows // cells == 1) & (columns // cells == 1))
    firsts = np.flatnonzero(np.maximum(rows, columns) < len(side) - 1)
    quads = firsts[:, None] + [0, len(side), len(side) + 1, 1]
    return viewer.Mesh(np.column_stack([side[rows], side[columns], heights]), quads)


def lines_in(easel, scene, camera=FACING):
    return (
        easel.finished(scene, camera, BARE)[..., 0].astype(int) - easel.finished(scene, camera)[..., 0] > 30
    )


@pytest.mark.parametrize("small", [100_000, 0], ids=["sorted", "by adjacency"])
@pytest.mark.parametrize("storage", [{}, {"turned": True}, {"doubled": True}])
def test_the_edges_of_parts_however_they_are_stored(monkeypatch, small, storage):
    monkeypatch.setattr(finding, "_SMALL_TRIANGLES", small or 1)
    monkeypatch.setattr(finding, "_looks_machined", lambda mesh: True)
    meshes = [
        soup(each, **storage) for each in (shapes.box(), shapes.cylinder(), shapes.torus(), shapes.plane())
    ]
    find_creases(meshes)
    assert [len(known_creases(mesh)) for mesh in meshes] == [12, 128, 0, 4]


@pytest.mark.parametrize("count", [20_000, 150_000])
def test_a_noisy_scan_has_none(count):
    vertices, triangles = bumpy_sphere(count)
    noise = np.random.default_rng(0).normal(size=vertices.shape) * 0.2 / count**0.5
    find_creases([scan := viewer.Mesh(vertices + noise, triangles)])
    assert not len(known_creases(scan))


@pytest.mark.parametrize("cells", [2, 80])
def test_a_pocket_shows_from_above(easel, cells):
    scene = scene_of(pocketed_slab(cells))
    lines = lines_in(easel, scene)
    assert lines[45:115, 78:82].any(axis=1).all()
    assert not lines[45:115, 84:156].any()
    assert viewer.render(scene, FACING, SIZE)[80, 78:82, 0].min() < easel.screen.read()[80, 120, 0] - 30


def test_they_are_hidden_cut_moved_and_reshaped_with_their_part(easel):
    scene = scene_of(shapes.box(), transform=translation((0, 0, -2)) @ scaling(0.5))
    scene.add(shapes.box())
    assert not lines_in(easel, scene)[45:115, 85:155].any()
    scene[0].transform = translation((0, 0, 2)) @ scaling(0.5)
    assert lines_in(easel, scene)[80, 98:102].any()
    scene.sections = [viewer.Section((0, 0, 1), (0, 0, 1), cap=False)]
    assert not lines_in(easel, scene)[45:115, 85:155].any()
    scene.sections = []
    scene[0].shape = scene[0].shape.with_vertices(scene[0].shape.vertices * 1.5)
    assert np.flatnonzero(lines_in(easel, scene)[80, 85:120]).max() in (4, 5)


def test_the_first_picture_does_not_wait_for_them(easel, monkeypatch):
    allowed, batch_creases = threading.Event(), crease_lines.batch_creases
    monkeypatch.setattr(
        crease_lines, "batch_creases", lambda *given: allowed.wait(60) and batch_creases(*given)
    )
    scene = scene_of(pocketed_slab(30))
    bare = easel.finished(scene, FACING, BARE)
    assert all(easel.draw(scene, FACING) for _ in range(20))
    assert np.abs(easel.screen.read().astype(int) - bare)[45:115, 70:90].max() < 5
    allowed.set()
    assert (easel.finished(scene, FACING) != bare)[45:115, 70:90].any()


def test_the_picture_of_a_scene_with_groups_comes_to_rest(easel):
    scene = viewer.Scene()
    scene.add(pocketed_slab(30), parent=scene.add(name="group"))
    assert not all(easel.draw(scene, FACING) for _ in range(3000))
