import math
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import viewer
from tests.picking.brute_force import placement, random_rays, random_scene
from tests.picking.solids import DOWN, accelerator_of, closed_blob, picker_of, scene_of, square
from viewer import progress
from viewer.geometry.transforms import rotation, scaling, translation

ABOVE = (0.25, 0.5, 5)


def floors(count=3):
    return picker_of(square(), *(translation((0, 0, -level)) for level in range(count)))


def test_distances_bound_a_ray_and_include_their_ends():
    picker = floors()
    assert picker.cast(ABOVE, DOWN, max_distance=4.999) is None
    assert picker.cast(ABOVE, DOWN, max_distance=5).distance == 5
    assert picker.cast(ABOVE, (0, 0, -9), min_distance=5.5).distance == 6
    assert picker.cast((0.25, 0.5, -9), DOWN, min_distance=-math.inf).distance == -9
    assert picker.cast(ABOVE, DOWN, min_distance=6, max_distance=5) is None
    assert [hit.distance for hit in picker.cast_all(ABOVE, DOWN, min_distance=6, max_distance=7)] == [6, 7]
    assert picker.cast_many(ABOVE, [DOWN] * 3, min_distance=[0, 6, 8]).distance.tolist() == [5, 6, math.inf]


def test_cast_all_has_no_limit_on_crossings():
    assert [hit.distance for hit in floors(300).cast_all(ABOVE, DOWN)] == list(range(5, 305))


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 0), (1e9, 0), (1, 5e6)])
@pytest.mark.parametrize("shape", [viewer.Mesh(*closed_blob(0, splits=0)), viewer.Sphere(1)])
def test_rays_that_start_or_end_on_a_surface(shape, scale, offset):
    random = np.random.default_rng(1)
    picker = picker_of(shape, translation([offset] * 3) @ scaling(scale) @ placement(random))
    centre, outward = picker.scene.world_from_object[0, :3, 3], random.normal(size=(2000, 3))
    hits = picker.cast_many(centre, outward)
    glancing = np.cross(hits.normal, random.normal(size=(2000, 3))) + 1e-4 * hits.normal
    assert not picker.cast_many(hits.point, glancing, from_surface=True).hit.any()
    assert (picker.cast_many(hits.point, -outward, from_surface=True).distance > hits.distance).all()
    # The solid is convex, so nothing lies between two of its points, even on one face.
    assert not picker.blocked_many(hits.point, hits.point[::-1]).any()
    assert picker.blocked_many(hits.point, centre - 3 * (hits.point - centre) * 4).all()


def test_blocked_is_strict():
    picker = floors()
    assert not picker.blocked((0.5, 0.5, 0), (0.2, 0.3, -1))
    assert picker.blocked((0.5, 0.5, 0), (0.2, 0.3, -2))
    assert picker.blocked((0.5, 0.5, 1e-12), (0.5, 0.5, -1e-12))
    assert not picker.blocked(ABOVE, ABOVE)


def test_a_sphere_is_exact_from_outside_inside_and_afar():
    picker = picker_of(viewer.Sphere(0.5), scaling((2, 1, 1)))
    hit = picker.cast((0.6, 0, 1e8), DOWN)
    assert hit.point == pytest.approx((0.6, 0, 0.4), abs=1e-15)
    assert hit.normal == pytest.approx(np.array([0.15, 0, 0.4]) / math.hypot(0.15, 0.4))
    assert (hit.kind, hit.face, hit.triangle, hit.barycentric) == ("sphere", None, None, None)
    inside = picker.cast((0, 0, 0), (1, 0, 0))
    assert (inside.distance, inside.front) == (1, False)
    assert len(picker.cast_all((1, 0, 5), DOWN)) == 1


def test_a_face_in_a_sections_plane_stays():
    picker = picker_of(square(), translation((5e3, 1, 2)) @ rotation((1, 2, 3), 33))
    face = picker.cast(picker.scene.bounds.mean(axis=0) + np.array([0, 0, 1]), DOWN)
    origins = face.point + np.random.default_rng(2).normal(size=(500, 3))
    for normal in (face.normal, np.negative(face.normal)):
        picker.scene.sections = [viewer.Section(face.point, normal)]
        assert picker.cast_many(origins, face.point - origins).hit.all()


@pytest.mark.parametrize("turn", [np.eye(4), rotation((1, 2, 3), 40)])
@pytest.mark.parametrize("shape", [viewer.Mesh(*closed_blob(0)), viewer.Sphere(1)])
def test_a_flattened_object_is_hit_where_it_is_drawn(shape, turn):
    picker = picker_of(shape, scaling((1, 1, 0)) @ turn, scaling(0), scaling((1, 0, 0)))
    hit = picker.cast(ABOVE, DOWN)
    assert hit.point == pytest.approx((0.25, 0.5, 0), abs=1e-6)
    assert (hit.object_id, hit.distance) == (0, pytest.approx(5))
    assert hit.normal == pytest.approx((0, 0, 1)) and hit.front
    assert picker.cast((0.9, 0.9, 5), DOWN) is None


def test_an_extreme_stretch_is_not_taken_for_flat():
    picker = picker_of(viewer.Sphere(1), scaling((1e6, 1, 1e-9)))
    assert picker.cast((0, 0, 0), DOWN).distance == pytest.approx(1e-9, rel=1e-14, abs=0)


def test_scenes_with_nothing_to_hit():
    broken = viewer.Mesh([[0, 0, 0], [1, 2, 0], [2, 4, 0], [np.inf, 0, 0]], [[0, 1, 2], [0, 1, 3], [0, 0, 0]])
    hidden, empty = scene_of(square()), scene_of(viewer.Mesh(np.empty((0, 3))))
    hidden[0].visible = False
    for scene in (viewer.Scene(), scene_of(None), scene_of(broken), hidden, empty):
        picker = viewer.Picker(scene)
        assert not picker.pick_many(viewer.Camera(), (100, 100)).hit.any()
        assert picker.cast(ABOVE, DOWN) is None
        assert picker.cast_all(ABOVE, DOWN) == picker.pick_all(viewer.Camera(), (1, 1), (3, 3)) == []
        assert np.isnan(picker.cast_many([ABOVE], DOWN).point).all()
        assert picker.explain(viewer.Camera(), (1, 1), (3, 3)).hit is None


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda p: p.cast(ABOVE, (0, 0, 0)), "direction must not be zero"),
        (lambda p: p.cast((0, math.nan, 0), DOWN), "origin must be finite"),
        (lambda p: p.cast(ABOVE, np.array([0, math.inf, 0])), "direction must be finite"),
        (lambda p: p.cast((0, 0), (1, 1, 1, 1)), "origin must be three numbers"),
        (lambda p: p.cast("123", DOWN), "origin must be three numbers"),
        (lambda p: p.cast(ABOVE, None), "direction must be three numbers"),
        (lambda p: p.cast(np.ones((3, 1)), DOWN), "origin must be three numbers"),
        (lambda p: p.cast(ABOVE, DOWN, max_distance=math.nan), "max_distance must be a number"),
        (lambda p: p.cast(ABOVE, DOWN, min_distance=None), "min_distance must be a number"),
        (lambda p: p.cast_all(ABOVE, (0, 0, 0)), "direction must not be zero"),
        (lambda p: p.cast_many([ABOVE] * 2, [DOWN, (0, 0, 0)]), r"directions\[1\] must not be zero"),
        (lambda p: p.cast_many([ABOVE, (math.inf, 0, 0)], DOWN), r"origins\[1\] must be finite"),
        (lambda p: p.cast_many(np.ones((4, 2)), DOWN), "origins must have shape"),
        (lambda p: p.cast_many(ABOVE, [["a", "b", "c"]]), "directions must be an array of numbers"),
        (lambda p: p.cast_many([ABOVE] * 2, [DOWN] * 3), "origins and directions must be equally many"),
        (lambda p: p.cast_many([ABOVE] * 2, DOWN, max_distance=[1, 2, 3]), "max_distance"),
        (lambda p: p.blocked(ABOVE, (0, math.nan, 0)), "end must be finite"),
        (lambda p: p.blocked((0, 0), ABOVE), "start must be three numbers"),
        (lambda p: p.blocked_many([ABOVE], [(0, math.nan, 0)]), r"ends\[0\] must be finite"),
        (lambda p: p.pick(viewer.Camera(), (math.nan, 0), (8, 8)), "pixel must be finite"),
        (lambda p: p.pick(viewer.Camera(), (0, 0), (8, 0)), "size must be"),
        (lambda p: p.pick_many(viewer.Camera(), (8, 8), [[1, 2, 3]]), "pixels must have shape"),
    ],
)
def test_a_bad_argument_is_named(call, words):
    picker = floors()
    with pytest.raises(ValueError, match=words):
        call(picker)
    assert picker.cast(ABOVE, DOWN).distance == 5


def test_a_pick_starts_at_the_near_plane():
    picker = picker_of(square(), translation((-0.5, -0.5, 4.99999)), translation((-0.5, -0.5, 0)))
    view = viewer.Camera(), (50, 50), (101, 101)
    assert picker.pick(*view).object_id == picker.pick_many(view[0], view[2]).object_id[50, 50] == 1
    assert [hit.object_id for hit in picker.pick_all(*view)] == [1]


def test_an_orthographic_pick_sees_behind_its_eye():
    camera = viewer.Camera((0.5, 0.5, -0.5), (0.5, 0.5, -9), ortho_height=1)
    assert [hit.distance for hit in floors().pick_all(camera, (1, 2), (9, 9))] == [-0.5, 0.5, 1.5]
    assert (floors().pick_many(camera, (9, 9)).depth == -0.5).all()


def test_a_depth_map_is_measured_along_the_view():
    maps = floors().pick_many(viewer.Camera((0.5, 0.5, 2), (0.5, 0.5, 0), fov=10), (300, 200))
    assert maps.point.shape == (200, 300, 3)
    assert maps.depth == pytest.approx(2) and maps.distance.max() > 2.02


def test_explain_tells_what_each_phase_did():
    places = (0, 0, 0), (0, 0, -9), (9, 0, 0)
    picker = picker_of(viewer.Mesh(*closed_blob(0)), *map(translation, places))
    told = picker.explain(viewer.Camera(), (52, 53), (101, 101))
    assert told.hit == picker.pick(viewer.Camera(), (52, 53), (101, 101))
    assert [[sphere.object_id for sphere in each] for each in (told.met, told.missed)] == [[0, 1], [2]]
    assert told.met[0].radius == pytest.approx(1.02, abs=0.04)
    assert told.spheres_tested == 1 and 0 < told.triangles_tested < 30 and told.seconds > 0


def test_moving_one_object_keeps_the_tlas_and_moving_many_renews_it():
    scene, places = viewer.Scene(), np.random.default_rng(3).uniform(-50, 50, (2000, 3))
    scene.add_many([square()] * 2000, ["tile"] * 2000, [translation(place) for place in places])
    picker = viewer.Picker(scene)
    accelerator = accelerator_of(picker)
    scene[7].transform = translation((1e4, 0, 0))
    assert picker.cast((1e4 + 0.5, 0.5, 1), DOWN).object_id == 7
    assert accelerator_of(picker) is accelerator
    for number in range(200):
        scene[number].transform = translation(-places[number])
        assert picker.cast(0.001 - places[number], DOWN).object_id == number
    assert accelerator_of(picker) is not accelerator


def test_threads_share_one_picker():
    random = np.random.default_rng(4)
    scene, rays = random_scene(random, 30), random_rays(random, 3000)
    expected, picker = pickle.loads(pickle.dumps(viewer.Picker(scene))).cast_many(*rays), viewer.Picker(scene)

    def work(turn):
        if turn % 2:
            return picker.cast_many(*rays).distance.tolist()
        return [hit.distance if hit else math.inf for hit in map(picker.cast, *rays)]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(6))) == [expected.distance.tolist()] * 6


def test_an_object_may_be_hidden_while_another_thread_casts():
    picker, origins = floors(), np.tile(ABOVE, (200_000, 1))
    with ThreadPoolExecutor(1) as pool:
        batches = pool.submit(lambda: [picker.cast_many(origins, DOWN).object_id for _ in range(10)])
        while not batches.done():
            picker.scene[0].visible = shown = not picker.scene[0].visible
            assert picker.cast(ABOVE, DOWN).object_id == (0 if shown else 1)
    assert np.isin(batches.result(), (0, 1)).all()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_batches_work_after_a_fork():
    picker, origins = floors(), np.tile(ABOVE, (50_000, 1))
    picker.cast_many(origins, DOWN)
    context = multiprocessing.get_context("fork")
    total = context.Value("d")
    child = context.Process(
        target=lambda: setattr(total, "value", picker.cast_many(origins, DOWN).distance.sum())
    )
    child.start()
    child.join(20)
    child.kill()
    assert total.value == 250_000


def test_building_can_be_cancelled_and_done_later():
    picker = picker_of(viewer.Mesh(*closed_blob(0, splits=2)))

    def cancel(stage, fraction):
        raise progress.Cancelled

    token = progress.listener.set(cancel)
    with pytest.raises(progress.Cancelled):
        picker.prepare()
    progress.listener.reset(token)
    assert picker.cast(ABOVE, DOWN).front
