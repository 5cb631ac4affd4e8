"""What a change to a scene costs, in the picker and in the renderer."""

from itertools import count

import numpy as np
import open3d

import viewer
from tests.benchmarks import inputs
from tests.benchmarks.bench_scenes import SIZE, crowd, ready_picker
from tests.benchmarks.harness import OURS, Row, best_seconds, scaled
from viewer.app.offscreen import offscreen
from viewer.drawing.renderer import Renderer
from viewer.geometry.transforms import translation

RAY = (0.01, 0.02, 9), (0, 0, -1)


def changes(options):
    """Adding, removing and deforming, to the next hit and to the next frame."""
    for triangles in (100_000, 1_000_000):
        yield _deforming(*inputs.bumpy_sphere(triangles))
    many, random = crowd(100_000), np.random.default_rng(0)
    picker, numbers = ready_picker(*many), count()
    scene, camera = picker.scene, picker.scene.opening_camera(SIZE)

    def add():
        scene.add(viewer.Mesh(*inputs.bumpy_sphere(200)), transform=translation(random.uniform(-90, 90, 3)))

    edits = {"Add one": add, "Remove one": lambda: scene.remove(next(numbers))}
    for name, edit in edits.items():
        calls = {
            OURS: lambda edit=edit: (edit(), picker.cast(*RAY)),
            "a new picker": lambda: viewer.Picker(scene).prepare(),
        }
        yield Row(f"{name} of 100,000 objects, then cast", "ms", scaled(best_seconds(calls, 9), 1e3))
    with offscreen(SIZE) as screen:
        renderer = Renderer(screen.ctx)

        def frame(edit=lambda: scene.set_colors([99_999], random.random(3))):
            edit()
            renderer.draw(screen.framebuffer, scene, camera, SIZE, moving=True)

        while renderer.draw(screen.framebuffer, scene, camera, SIZE):
            pass
        for name, edit in edits.items():
            calls = {OURS: lambda edit=edit: frame(edit), "a frame after a new colour": frame}
            yield Row(
                f"{name} of 100,000 objects, then a moving frame", "ms", scaled(best_seconds(calls, 9), 1e3)
            )
        renderer.release()


def _deforming(vertices, faces):
    picker = ready_picker([viewer.Mesh(vertices, faces)], ["part"])
    part, moved = picker.scene[0], vertices + 0.05 * np.sin(4 * vertices[:, ::-1])
    tensors = open3d.core.Tensor(moved.astype(np.float32)), open3d.core.Tensor(faces.astype(np.uint32))

    def refit():
        part.shape = part.shape.with_vertices(moved)
        return picker.cast(*RAY)

    def rebuild():
        theirs = open3d.t.geometry.RaycastingScene()
        theirs.add_triangles(*tensors)
        return theirs.cast_rays(open3d.core.Tensor(np.float32([[*RAY[0], *RAY[1]]])))

    calls = {OURS: refit, "Open3D": rebuild}
    return Row(f"New vertices to a hit: {len(faces):,} triangles", "ms", scaled(best_seconds(calls), 1e3))


BENCHMARKS = {"changes": changes}
