import gc
import tracemalloc

import moderngl
import numpy as np
import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.drawing.pictures import HUES, PLAIN, SIZE, assembly, hues_in, scene_of
from viewer.drawing import renderer
from viewer.drawing.batching import submeshes
from viewer.drawing.gpu import uploader
from viewer.drawing.gpu.buffers import GeometryBuffers
from viewer.drawing.lod import vertex_clustering
from viewer.drawing.lod.pacing import Pacing
from viewer.geometry.transforms import scaling, translation
from viewer.scene.selection import Selection
from viewer.scene.shapes import primitives as shapes
from viewer.scene.style import Style


def crowd(meshes):
    scene, matrices = viewer.Scene(), np.tile(np.eye(4), (len(meshes), 1, 1))
    matrices[:, :3, 3] = np.random.default_rng(0).uniform(-1, 1, (len(meshes), 3)) * len(meshes) ** (1 / 3)
    scene.add_many(meshes, ["part"] * len(meshes), matrices, colors=HUES[0])
    return scene


def large(kind):
    if kind == "instances":
        return crowd([shapes.box()] * 100_000)
    if kind == "meshes":
        return crowd([viewer.Mesh(*bumpy_sphere(200)) for _ in range(2000)])
    vertices, faces = bumpy_sphere(400_000)
    if kind == "soup":
        vertices, faces = vertices[faces.ravel()], np.arange(faces.size).reshape(-1, 3)
    elements = {"points": {}, "lines": {"lines": faces[:, :2]}}.get(kind, {"faces": faces})
    return scene_of(viewer.Mesh(vertices, **elements), color=HUES[0])


@pytest.fixture
def calls(monkeypatch):
    """How many elements each draw call takes."""
    counts, draw = [], GeometryBuffers.draw

    def counted(buffers, program, part, instances):
        counts.append(len(part) * instances)
        draw(buffers, program, part, instances)

    monkeypatch.setattr(GeometryBuffers, "draw", counted)
    return counts


@pytest.mark.parametrize("kind", ["triangles", "soup", "points", "lines", "instances", "meshes"])
def test_a_moving_camera_gets_a_light_likeness_and_rest_brings_full_detail(easel, calls, kind):
    scene = large(kind)
    camera, still = scene.opening_camera(SIZE), viewer.render(scene, size=SIZE)
    assert len(calls) < 100
    easel.finished(scene, viewer.Camera())
    calls.clear()
    assert easel.draw(scene, camera, moving=True)
    assert sum(calls) <= 1.3 * Pacing(True).budget
    rough, true = hues_in(easel.screen.read()) == 0, hues_in(still) == 0
    assert (rough & true).sum() > 0.85 * (rough | true).sum()
    assert np.abs(easel.finished(scene, camera).astype(int) - still).mean() < 0.05


def test_what_is_out_of_view_is_not_drawn(easel, calls):
    scene, close = large("triangles"), viewer.Camera((0, 0.2, 1.5), (0, 1, 0.5), fov=15)
    easel.finished(scene, viewer.Camera())
    easel.draw(scene, viewer.Camera((0, 1, 5)), moving=True)
    still = viewer.render(scene, close, SIZE)
    calls.clear()
    assert np.abs(easel.finished(scene, close).astype(int) - still).mean() < 0.5
    assert 0 < sum(calls) < 200_000


def test_a_huge_picture_comes_in_slices_behind_its_lod(easel, calls, monkeypatch):
    monkeypatch.setattr(uploader, "HUGE", 100_000)
    monkeypatch.setattr(renderer, "_AT_ONCE", 100_000)
    monkeypatch.setattr(renderer, "_SLICE_SECONDS", 0)
    scene, camera, most = large("instances"), viewer.Camera((0, 0, 200)), 0
    easel.renderer.prepare(scene)
    while easel.draw(scene, camera):
        most = max(most, sum(calls))
        calls.clear()
    assert 0 < most < 100_000
    assert (easel.screen.read() == viewer.render(scene, camera, SIZE)).all()


def test_added_objects_and_new_styles_are_taken_up(easel):
    scene, camera = assembly(), viewer.Camera()
    before = easel.finished(scene, camera)
    assert (easel.finished(scene, camera, Style("wireframe")) != before).any()
    assert (easel.finished(scene, camera) == before).all()
    scene.add(viewer.Sphere(2), color=HUES[5])
    assert hues_in(easel.finished(scene, camera))[80, 120] == 5


def test_the_scene_stays_in_view_while_an_addition_is_prepared(easel, monkeypatch):
    scene, camera = assembly(), viewer.Camera()
    before = hues_in(easel.finished(scene, camera))
    monkeypatch.setattr(renderer, "_SLICE_SECONDS", 0)
    added = scene.add(viewer.Sphere(0.1), color=HUES[5])
    assert easel.draw(scene, camera, PLAIN, Selection.of("object", added.id))
    added.transform = translation((0, 0, 2))
    assert easel.draw(scene, camera)
    assert (hues_in(easel.screen.read()) == before).mean() > 0.97
    assert hues_in(easel.finished(scene, camera))[80, 120] == 5


def test_pacing_settles_within_a_frame_on_slow_and_quick_machines():
    for per_element, per_picture in [(1e-7, 0.005), (4e-7, 0.06), (1e-9, 0.001)]:
        pacing, seconds = Pacing(True), []
        for _ in range(100):
            seconds.append(pacing.budget * per_element + per_picture / pacing.shrink**2)
            pacing.learn(seconds[-1], int(pacing.budget))
        assert 0.012 < np.mean(seconds[50:]) < 0.028


def test_a_hundred_scenes_leave_opengl_objects_and_memory_flat(easel):
    ctx, mesh = easel.screen.ctx, bumpy_sphere(60_000)

    def swap():
        scene = scene_of(viewer.Mesh(*mesh))
        scene.add(shapes.box())
        easel.finished(scene, viewer.Camera(), PLAIN, Selection.of("object", 0), Selection.of("face", 1, 8))

    def census():
        """Objects that were dropped unreleased gather in ctx.objects."""
        gc.collect()
        kinds = (
            moderngl.Buffer,
            moderngl.Texture,
            moderngl.VertexArray,
            moderngl.Framebuffer,
            moderngl.Program,
        )
        handles = [each.mglo for each in gc.get_objects() if type(each) in kinds and each.ctx is ctx]
        return sum(not isinstance(handle, moderngl.InvalidObject) for handle in [*handles, *ctx.objects])

    ctx.gc_mode = "context_gc"
    swap()
    objects = census()
    for _ in range(90):
        swap()
    tracemalloc.start()
    for _ in range(10):
        swap()
    assert census() == objects > 0
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 5 * sum(array.nbytes for array in mesh)
    easel.renderer.release()
    assert census() == 1  # the offscreen framebuffer


@pytest.mark.parametrize("case", ["whole", "cut", "culled", "mirrored twins", "orthographic", "map"])
def test_triangle_culling_drops_most_triangles_and_changes_no_pixel(easel, calls, case):
    vertices, faces = bumpy_sphere(150_000)
    faces[::7] = faces[::7, ::-1]
    place = np.full(3, 5e6 * (case == "map"))
    scene = scene_of(viewer.Mesh(vertices + place, faces[np.arange(len(faces)) % 11 > 0]))
    scene.sections = [viewer.Section((0, 0, 0.4), (1, 0, 1))] if case == "cut" else []
    scene.cull_backfaces = case == "culled"
    if case == "mirrored twins":
        scene.add(scene[0].shape, transform=translation((0.7, 0, -0.3)) @ scaling((-1, 1, 1)))
    camera = viewer.Camera(
        np.add(place, (1, 1, 3)), place, ortho_height=2.5 if case == "orthographic" else None
    )
    plain = viewer.render(scene, camera, SIZE)
    everything = sum(calls)
    calls.clear()
    assert (easel.finished(scene, camera) == plain).all()
    assert sum(calls) < everything / 4


@pytest.mark.parametrize("kind", ["triangles", "points"])
def test_showing_edges_keeps_the_lods(easel, calls, kind, monkeypatch):
    monkeypatch.setattr(uploader, "HUGE", 100_000)
    monkeypatch.setattr(submeshes, "_MOST_WITH_EDGE_WEIGHTS", 100_000)
    scene, edges = large(kind), Style("edges")
    camera = scene.opening_camera(SIZE)
    easel.finished(scene, camera)
    monkeypatch.setattr(vertex_clustering, "_with_lods", None)
    still = viewer.render(scene, camera, SIZE, edges)
    assert np.abs(easel.finished(scene, camera, edges).astype(int) - still).mean() < 0.05
    calls.clear()
    easel.draw(scene, viewer.Camera((1, 0, 5)), edges, moving=True)
    assert 0 < sum(calls) <= 1.3 * Pacing(True).budget
