"""The passes of a picture, in order. Long ones are generators, which keep no OpenGL state across a pause."""

from collections.abc import Iterator

from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.render_target import OVER
from viewer.drawing.lod.frame_plan import FramePlan
from viewer.drawing.passes.caps import cap_pass, outline_pass
from viewer.drawing.passes.creases import crease_pass
from viewer.drawing.passes.frame_targets import FrameTargets
from viewer.drawing.passes.grid import draw_grid
from viewer.drawing.passes.marks import mark_pass
from viewer.drawing.passes.screen_space import clear_pass, eye_dome_pass
from viewer.drawing.passes.surfaces import composite_pass, dot_pass, opaque_pass, transparency_pass
from viewer.drawing.passes.ties import tie_pass
from viewer.drawing.view import View

# With the unshifted picture, five samples that share no row or column.
_JITTERS = ((0.2, 0.4), (0.4, -0.2), (-0.2, -0.4), (-0.4, 0.2))
_MOST_SUPERSAMPLED = {True: 50_000, False: 20_000_000}
"""Elements, on a software renderer and on a GPU. Past them, four more pictures would be felt."""


def draw_picture(
    targets: FrameTargets, gpu_scene: GpuScene, view: View, plan: FramePlan, find_ties: bool = False
) -> Iterator[None]:
    targets.view = view
    clear_pass(targets)
    if view.grid is not None:
        draw_grid(targets.programs, view.shifted((0, 0)), view.grid)
    dot_pass(targets, gpu_scene, plan)
    yield from opaque_pass(targets, gpu_scene, plan)
    yield from tie_pass(targets, gpu_scene, plan, find_ties)
    cap_pass(targets, gpu_scene)
    eye_dome_pass(targets, gpu_scene)
    yield from transparency_pass(targets, gpu_scene, plan)
    yield from tie_pass(targets, gpu_scene, plan, find_ties, translucent=True)
    composite_pass(targets, plan)
    if plan.creases or gpu_scene.caps.sections:
        targets.strokes[0].copy(targets.raw)
    crease_pass(targets, gpu_scene, plan.creases)
    outline_pass(targets, gpu_scene)
    mark_pass(targets, gpu_scene, plan.cost)
    targets.show(targets.raw)


def worth_supersampling(targets: FrameTargets, plan: FramePlan) -> bool:
    return 0 < plan.cost <= _MOST_SUPERSAMPLED[targets.programs.software]


def supersample(targets: FrameTargets, gpu_scene: GpuScene, plan: FramePlan) -> Iterator[None]:
    """The mean of pictures that are shifted by parts of a pixel, as in Haeberli and Akeley 1990."""
    mean, spare = targets.supersampling
    mean.copy(targets.raw)
    for count, jitter in enumerate(_JITTERS, 2):
        yield from draw_picture(spare, gpu_scene, targets.view.shifted(jitter), plan)
        with mean.within(targets.view.area):
            targets.programs.full_screen_pass("copy", OVER, source=spare.raw.texture, weight=1 / count)
    targets.show(mean)
