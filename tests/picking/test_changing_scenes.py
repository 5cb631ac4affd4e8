import threading
import tracemalloc

import numpy as np
import pytest

import viewer
from tests.picking.brute_force import random_rays, random_scene
from tests.picking.changes import change_at_random
from tests.picking.solids import accelerator_of, closed_blob, scene_of, square
from tests.picking.test_against_brute_force import check
from viewer import progress
from viewer.geometry.transforms import translation
from viewer.kernels.bvh import refit
from viewer.picking.acceleration import blas_cache

DOWN = (0, 0, -1)


@pytest.fixture
def builds(monkeypatch):
    """The number of meshes in each build of BLASes."""
    counts, build = [], blas_cache.build_blases
    for module in (blas_cache, refit):
        monkeypatch.setattr(
            module, "build_blases", lambda sets, **more: counts.append(len(sets)) or build(sets, **more)
        )
    return counts


def tiles(count):
    scene, places = viewer.Scene(), np.random.default_rng(3).uniform(-50, 50, (count, 3))
    scene.add_many([square()] * count, ["tile"] * count, [translation(place) for place in places])
    return scene


@pytest.mark.parametrize("seed", range(4))
def test_one_picker_agrees_with_brute_force_through_any_changes(seed):
    random = np.random.default_rng(seed)
    picker = viewer.Picker(random_scene(random, [0, 1, 12, 30][seed]))
    for _ in range(60):
        for _ in range(random.integers(1, 4)):
            change_at_random(picker.scene, random)
        check(picker, *random_rays(random, 6))


def test_additions_and_removals_keep_the_tlas_and_build_only_what_is_new(builds):
    picker, random = viewer.Picker(scene := tiles(2000)), np.random.default_rng(0)
    accelerator, added = accelerator_of(picker), []
    builds.clear()
    for place in random.uniform(-50, 50, (200, 3)):
        added.append(scene.add(square(), transform=translation(place)))
        scene.remove(len(added))
        assert picker.cast(place + 1e-6, DOWN).object_id == added[-1].id
    assert accelerator_of(picker) is accelerator and builds == [1] * 200
    origins = np.array([part.transform[:3, 3] for part in scene]) + 1e-6
    assert picker.cast_many(origins, DOWN).object_id.tolist() == [part.id for part in scene]


def test_objects_added_along_a_line_are_all_found():
    picker = viewer.Picker(scene := tiles(3000))
    for step in range(600):
        part = scene.add(scene[0].shape, transform=translation((60 + 2 * step, 0, 0)))
        assert picker.cast((60.5 + 2 * step, 0.5, 1), DOWN).object_id == part.id
    assert len(picker.cast_all((59, 0.5, 1e-3), (1, 0, -1e-3 / 1.5))) == 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_moved_vertices_are_refitted_and_hit_like_a_new_mesh(builds, dtype):
    mesh, random = viewer.Mesh(*closed_blob(0, splits=6)), np.random.default_rng(1)
    picker, rays = viewer.Picker(scene := scene_of(mesh)), random_rays(random, 3000, reach=1)
    picker.prepare()
    for step in range(1, 4):
        moved = (mesh.vertices * (1, step, 1) + 0.1 * np.sin(3 * mesh.vertices[:, ::-1]) + step / 4).astype(
            dtype
        )
        expected = viewer.Picker(scene_of(viewer.Mesh(moved, mesh.triangles))).cast_many(*rays)
        builds.clear()
        scene[0].shape = scene[0].shape.with_vertices(moved).with_data({"step": np.full(len(moved), step)})
        hits = picker.cast_many(*rays)
        assert builds == [] and hits.hit.any() and np.array_equal(hits.distance, expected.distance)
        assert set(hits.data["step"].tolist()) == {-1, step}


@pytest.mark.parametrize("case", ["collapsed at first", "not finite later", "shuffled"])
def test_a_deformation_that_a_refit_cannot_follow_is_built_anew(builds, case):
    mesh, random = viewer.Mesh(*closed_blob(0)), np.random.default_rng(2)
    first = mesh.vertices * (case != "collapsed at first")
    later = random.normal(size=mesh.vertices.shape) if case == "shuffled" else mesh.vertices.copy()
    later[5] = np.nan if case == "not finite later" else later[5]
    picker = viewer.Picker(scene := scene_of(viewer.Mesh(first, mesh.triangles)))
    picker.prepare()
    scene[0].shape = scene[0].shape.with_vertices(later)
    check(picker, *random_rays(random, 30, reach=1))
    assert builds == [1] * (1 if case == "not finite later" else 2)


def test_triangles_that_collapse_and_open_cost_one_build_and_are_met_as_in_a_new_mesh(builds):
    vertices, triangles = closed_blob(0, splits=4)
    random = np.random.default_rng(4)
    rays, points = random_rays(random, 500, reach=1), random.normal(size=(200, 3))

    def collapsed():
        """Single triangles, and a patch that fills whole nodes, each drawn together to a point."""
        moved, chosen = vertices.copy(), triangles[random.choice(len(triangles), 20)]
        moved[chosen] = vertices[chosen[:, :1]]
        centre = vertices[random.integers(len(vertices))]
        moved[np.linalg.norm(vertices - centre, axis=1) < 0.5] = centre
        return moved

    shapes = [collapsed() for _ in range(6)]
    fresh = [viewer.Picker(viewer.Mesh(each, triangles)) for each in shapes]
    expected = [(each.cast_many(*rays), each.closest_many(points)) for each in fresh]
    picker = viewer.Picker(viewer.Mesh(collapsed(), triangles))
    picker.prepare()
    builds.clear()
    for moved, (hits, closest) in zip(shapes, expected, strict=True):
        picker.scene[0].shape = picker.scene[0].shape.with_vertices(moved)
        assert np.array_equal(picker.cast_many(*rays).distance, hits.distance)
        found = picker.closest_many(points)
        assert np.allclose(found.distance, closest.distance) and np.isfinite(found.normal).all()
    assert builds == [1]


def test_many_updates_leave_memory_flat():
    picker = viewer.Picker(scene := scene_of(mesh := viewer.Mesh(*closed_blob(0))))

    def update(count):
        for step in range(count):
            scene[0].shape = scene[0].shape.with_vertices(mesh.vertices + step % 2)
            picker.cast((0, 0, 9), DOWN)

    tracemalloc.start()
    update(1100)
    before = tracemalloc.get_traced_memory()[0]
    update(500)
    grown = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    assert grown < 5 * mesh.vertices.nbytes and len(scene.shapes) == 1


def test_a_running_batch_sees_one_scene():
    picker, origins = viewer.Picker(scene := scene_of(square())), np.tile((0.5, 0.25, 9), (1_000_000, 1))

    def change_and_pick(*_):
        scene[0].shape = scene[0].shape.with_vertices(scene[0].shape.vertices - (0, 0, 1))
        scene[0].transform, scene[0].name = translation((0, 0, -1)), "moved"
        assert picker.cast(origins[0], DOWN).distance > 10

    name = scene[0].name
    picker.prepare()
    token = progress.listener.set(lambda stage, _: stage == "Casting rays" and change_and_pick())
    hits = picker.cast_many(origins, DOWN)
    progress.listener.reset(token)
    assert scene[0].name == "moved" and set(hits.object) == {name}
    assert (hits.distance == 9).all() and (hits.point[:, 2] == 0).all()


def test_threads_cast_while_another_changes_the_scene():
    picker, heights, done = viewer.Picker(scene := scene_of(mesh := square())), [], threading.Event()
    origins = np.tile((0.5, 0.25, 9), (5000, 1))

    def cast():
        while not done.is_set():
            hit, hits = picker.cast(origins[0], DOWN), picker.cast_many(origins, DOWN)
            heights.append(
                {hit.point[2], 9 - hit.distance, *hits.point[:, 2].tolist(), *(9 - hits.distance).tolist()}
            )

    threads = [threading.Thread(target=cast) for _ in range(2)]
    for thread in threads:
        thread.start()
    step = 0
    while len(heights) < 60 and all(thread.is_alive() for thread in threads):
        with scene.lock:  # The two changes cancel out.
            scene[0].shape = mesh.with_vertices(mesh.vertices + np.array([0, 0, step := step + 1]))
            scene[0].transform = translation((0, 0, -step))
        done.wait(0.0005)
    done.set()
    for thread in threads:
        thread.join()
    assert len(heights) >= 60 and np.abs([*set().union(*heights)]).max() < 1e-9
