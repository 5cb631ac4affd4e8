"""One finished picture, with none of the work that makes the next one quick."""

import moderngl

from viewer.drawing.layout import lay_out
from viewer.drawing.painter import Painter
from viewer.drawing.picture import Picture
from viewer.drawing.planning import plan_frame
from viewer.drawing.programs import Owner, Programs
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.style import Style

_SIFTED = 400_000
"""For a single picture of fewer triangles, the sieve's tables cost more than they save."""


def draw_still(target: moderngl.Framebuffer, scene: Scene, camera: Camera, style: Style) -> None:
    owner = Owner()
    try:
        programs = owner.own(Programs(target.ctx))
        painter = owner.own(Painter(programs, scene, lay_out(scene, style)))
        list(painter.upload(painter.layout))
        painter.sieve.fewest = _SIFTED
        view = painter.view_of(camera, target.size, style)
        plan = plan_frame(painter, view)
        picture = owner.own(Picture(programs, target.size))
        list(picture.draw(painter, view, plan))
        if picture.worth_refining(plan):
            list(picture.refine(painter, plan))
        else:
            picture.antialias()
        target.use()
        target.ctx.copy_framebuffer(target, picture.shown.framebuffer)
    finally:
        owner.release()
