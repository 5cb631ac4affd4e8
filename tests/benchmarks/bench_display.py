"""What fields, creases, caps, splats and coplanar faces add to a frame."""

import numpy as np

import viewer
from tests.benchmarks import drawers, inputs
from tests.benchmarks.bench_drawing import crowd, median_ms, pixel_on, time_frames
from tests.benchmarks.drawers import SIZE
from tests.benchmarks.harness import OURS, Row, in_new_process
from viewer.scene.shapes import primitives as shapes


def time_fields(is_cloud):
    vertices, triangles = inputs.bumpy_sphere(20_000_000 if is_cloud else 1_000_000)
    data = {"heat": vertices[:, 0], "load": vertices[:, 1]}
    scene = crowd([viewer.Mesh(vertices, None if is_cloud else triangles, vertex_data=data)])
    drawer, camera = drawers.Pickview(scene=scene), scene.opening_camera(SIZE)

    def shown(coloring):
        scene.color_by(*coloring)
        drawer.frame(camera, moving=True)

    drawer.frame(camera)
    for coloring in [(None,), ("heat",), ("load",)] * 3:
        shown(coloring)
    return {
        "A moving frame with no field": median_ms(shown, [(None,)] * 7),
        "A moving frame with new limits": median_ms(shown, [("heat", None, (0, 1 + n)) for n in range(7)]),
        "A moving frame with another field": median_ms(shown, [("load",), ("heat",)] * 4),
    }


def field_frames(options):
    """From a change of the colouring to the first frame that shows it."""
    for name, is_cloud in (("1M triangles", False), ("10M points", True)):
        for work, ms in in_new_process(time_fields, is_cloud).items() if options.only in name else ():
            yield Row(f"{work}: {name}", "ms", {OURS: ms})


def cut_parts():
    scene = crowd([shapes.cylinder(1.5, 3)] * 100)
    scene.sections = [viewer.Section((0, 0, 0), (0, 0, 1))]
    return scene


def sparse_cloud():
    points = np.random.default_rng(0).normal(size=(30_000, 3))
    return crowd([viewer.Mesh(points / np.linalg.norm(points, axis=1, keepdims=True))])


def decal():
    scene = crowd([shapes.plane()])
    scene.add(shapes.plane((0.5, 0.5)), color=(1, 0, 0))
    return scene


SCENES = {
    "100 parts with creases": lambda: crowd([shapes.cylinder(1.5, 3)] * 100),
    "100 parts with caps": cut_parts,
    "30,000 splats": sparse_cloud,
    "a decal": decal,
}


def time_scene(name):
    scene = SCENES[name]()
    return time_frames(
        drawers.Pickview(scene=scene), scene.opening_camera(SIZE), pixel_on(scene, scene.opening_camera(SIZE))
    )


def display_frames(options):
    """Frames of scenes with creases, caps, splats or coplanar faces."""
    for name in SCENES:
        for work, ms in in_new_process(time_scene, name).items() if options.only in name else ():
            yield Row(f"{work}: {name}", "ms", {OURS: ms})


BENCHMARKS = {"field-frames": field_frames, "display-frames": display_frames}
