import numpy as np
import pytest
import trimesh

import viewer
from viewer.picking.paths import geodesics


def picker_of(*shapes, **placement):
    scene = viewer.Scene()
    for shape in shapes:
        scene.add(shape, **placement)
    return viewer.Picker(scene)


def path(picker, start, end):
    return picker.surface_path(picker.closest(start), picker.closest(end))


def grid(count):
    """The unit square's vertices, and its triangles."""
    x, y = np.meshgrid(*[np.linspace(0, 1, count + 1)] * 2)
    first = (np.arange(count)[:, None] * (count + 1) + np.arange(count)).reshape(-1, 1, 1)
    faces = first + np.array([[0, 1, count + 2], [0, count + 2, count + 1]])
    return np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()]), faces.reshape(-1, 3)


@pytest.mark.parametrize("seed", range(3))
def test_over_a_box_whatever_its_welding_winding_and_copies(seed):
    rng = np.random.default_rng(seed)
    corners = trimesh.creation.box((4, 2, 1)).subdivide().triangles
    corners = rng.permuted(rng.permutation([*corners, *corners[:9]]).view("V24"), axis=1).view(np.float64)
    picker = picker_of(viewer.Mesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3)))
    found = path(picker, (-2, -1, -0.5), (2, 1, 0.5))
    assert found.length == pytest.approx(5, abs=1e-12)
    assert found.points[[0, -1]] == pytest.approx(np.array([[-2, -1, -0.5], [2, 1, 0.5]]))
    middles = (found.points[1:] + found.points[:-1]) / 2
    assert picker.closest_many(middles).distance.max() < 1e-12
    assert path(picker, (0.3, 0.2, 0.5), (0.7, 1, 0.1)).length == pytest.approx(np.hypot(0.4, 1.2))


@pytest.mark.parametrize("exact_windows", [300_000, 10])
def test_a_rolled_sheet_unrolls_around_its_hole(monkeypatch, exact_windows):
    monkeypatch.setattr(geodesics, "_EXACT_WINDOWS", exact_windows)
    flat, faces = grid(40)
    faces = faces[np.abs(flat[faces].mean(axis=1)[:, :2] - 0.5).max(axis=1) > 0.1]
    angles = np.rint(40 * flat[:, 0]) * 0.1
    radius = 1 / 80 / np.sin(0.05)  # So that each column keeps its width.
    rolled = np.column_stack([radius * np.cos(angles), flat[:, 1], radius * np.sin(angles)])
    picker = picker_of(viewer.Mesh(rolled, faces))
    around = np.hypot(0.4, 0.05) + 0.2 + np.hypot(0.4, 0.1)
    assert path(picker, rolled[22 * 41], rolled[20 * 41 + 40]).length == pytest.approx(around, abs=1e-12)
    assert path(picker, rolled[0], rolled[7 * 41 + 40]).length == pytest.approx(
        np.hypot(1, 7 / 40), abs=1e-12
    )


def test_through_a_fin_and_a_shared_corner():
    vertices = [[0, 0, 0], [0, 2, 0], [2, 1, 0], [-2, 1, 0], [0, 1, 2], [0, 0, 4], [0, 2, 4]]
    picker = picker_of(viewer.Mesh(vertices, [[0, 1, 2], [0, 1, 3], [0, 1, 4], [4, 5, 6]]))
    assert path(picker, (1, 0.75, 0), (0, 1.25, 1)).length == pytest.approx(np.hypot(2, 0.5))
    assert path(picker, (1, 1, 0), (0, 1.3, 3)).length == pytest.approx(3 + np.hypot(0.3, 1))


def test_lengths_are_those_of_the_world():
    picker = picker_of(viewer.Mesh(*grid(3)), transform=np.diag([4.0, 3, 1, 1]))
    assert path(picker, (0, 0, 0), (4, 3, 0)).length == pytest.approx(5)
    assert path(picker, (1, 1, 0), (1, 1, 0)).length == 0


def test_a_sphere_gives_its_great_circle():
    picker = picker_of(viewer.Sphere(2))
    assert path(picker, (2, 0, 0), (0, 2, 0)).length == pytest.approx(np.pi)
    assert path(picker, (2, 0, 0), (-2, 0, 0)).points[-1] == pytest.approx((-2, 0, 0))


def test_where_there_is_no_path_the_error_says_why():
    vertices, faces = grid(1)
    apart = viewer.Mesh([*vertices, *vertices + 5], [*faces, *faces + 4])
    picker = picker_of(apart, viewer.Mesh(vertices - 5, faces), viewer.Mesh(vertices + 20))
    for start, end, cause in ((0, 5, "do not touch"), (0, -5, "one object"), (20, 21, "too few points")):
        with pytest.raises(ValueError, match=cause):
            path(picker, [start] * 3, [end] * 3)
