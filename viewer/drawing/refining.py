"""Anti-aliasing by the mean of several pictures, each shifted by a part of a pixel."""

from collections.abc import Iterator

import moderngl

from viewer.drawing.painter import Painter
from viewer.drawing.picture import OVER, Canvas, Picture
from viewer.drawing.planning import Plan
from viewer.drawing.view import View
from viewer.scene.scene import Scene

# With the unshifted picture, five samples that share no row or column.
_JITTERS = ((0.2, 0.4), (0.4, -0.2), (-0.2, -0.4), (-0.4, 0.2))


def refine(
    picture: Picture,
    spare: Picture,
    mean: Canvas,
    painter: Painter,
    view: View,
    plan: Plan,
    ground: Scene | None,
) -> Iterator[None]:
    """Draw the shifted pictures on `spare`, then let `picture` show the mean of all."""
    mean.copy(picture.raw)
    for count, jitter in enumerate(_JITTERS, 2):
        yield from spare.draw(painter, view, plan, ground, jitter)
        mean.framebuffer.use()
        picture.ctx.enable_only(moderngl.BLEND)
        picture.ctx.blend_func = OVER
        picture.programs.cover("copy", source=spare.raw.texture, weight=1 / count)
    picture.show(mean)
