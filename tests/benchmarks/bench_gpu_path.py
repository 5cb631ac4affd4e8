"""What the processor does for a graphics card. Mesa's no-op driver stands in for one that takes no time."""

import os

import viewer
from tests.benchmarks import drawers, inputs
from tests.benchmarks.bench_drawing import crowd, median_ms
from tests.benchmarks.harness import OURS, Row, in_new_process
from viewer.drawing.gpu.buffers import GeometryBuffers
from viewer.geometry.transforms import about, rotation, transform_points

SCENES = {
    "5M triangles": lambda: crowd([viewer.Mesh(*inputs.bumpy_sphere(5_000_000))]),
    "1,000 instances of 20,000": lambda: crowd([viewer.Mesh(*inputs.bumpy_sphere(20_000))] * 1000),
    "100,000 instances of 50": lambda: crowd([viewer.Mesh(*inputs.bumpy_sphere(50))] * 100_000),
    "10,000 meshes of 200": lambda: crowd([viewer.Mesh(*inputs.bumpy_sphere(200)) for _ in range(10_000)]),
}
FRAMES = 20


def orbit(name):
    """For one frame: the milliseconds, the draw calls, and the share of the triangles that is drawn."""
    os.environ["GALLIUM_NOOP"] = "1"
    scene, counts, draw = SCENES[name](), [], GeometryBuffers.draw

    def counted(buffers, program, part, instances):
        counts.append(len(part) * instances * (buffers.geometry.corners == 3))
        draw(buffers, program, part, instances)

    def frame(degrees):
        eye = transform_points(about(camera.target, rotation(camera.up, degrees)), camera.eye)
        counts.clear()
        drawer.frame(viewer.Camera(eye, camera.target, camera.up, camera.fov), moving=True)

    GeometryBuffers.draw = counted
    drawer, camera = drawers.Pickview(scene=scene), scene.opening_camera(drawers.SIZE)
    assert not drawer.renderer.software, "this needs Mesa"
    drawer.frame(camera)
    ms = median_ms(frame, range(1, FRAMES))
    return ms, len(counts), sum(counts) / sum(len(each.shape.triangles) for each in scene)


def gpu_path(options):
    """An orbiting frame's processor time and draw calls, with a driver that draws nothing."""
    for name in SCENES:
        if options.only in name:
            ms, calls, share = in_new_process(orbit, name)
            yield Row(f"Orbiting on a GPU: {name}", f"ms, {calls} draw calls, {share:.0%} drawn", {OURS: ms})


BENCHMARKS = {"gpu-path": gpu_path}
