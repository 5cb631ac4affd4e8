"""One scene on the graphics card, and the drawing of a plan."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl

from viewer.drawing.buffers import Buffers, refill, row_column, upload_image
from viewer.drawing.calls import Call, Slice, slices_of
from viewer.drawing.layout import Layout
from viewer.drawing.pieces import Geometry, Look
from viewer.drawing.placements import Placements
from viewer.drawing.programs import Owner, Programs, set_uniforms
from viewer.drawing.sieve import Sieve
from viewer.drawing.view import BLOCK_BYTES, View
from viewer.geometry.arrays import Floats, Pixel, Size
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.style import Style

_CLIP_DISTANCE0 = 0x3000
_DEEP = 1000
"""Picture heights, past which a step of the depth buffer nears the width of a pixel."""
_MANY_LINES = 100_000


class Painter(Owner):
    def __init__(self, programs: Programs, scene: Scene, layout: Layout) -> None:
        super().__init__()
        self.ctx, self.programs, self.scene, self.layout = programs.ctx, programs, scene, layout
        self.table = self.own(Placements(self.ctx, scene, layout.frames))
        self._block = self.own(self.ctx.buffer(reserve=BLOCK_BYTES, dynamic=True))
        self._rows, self._scratch = (self.own(self.ctx.buffer(reserve=64, dynamic=True)) for _ in range(2))
        self.sieve = self.own(Sieve(programs))
        self._looked: object = None
        self._buffers: dict[int, Buffers] = {}
        self._images: dict[int, moderngl.Texture] = {}
        self._dot_arrays: dict[int, moderngl.VertexArray] = {}

    def upload(self, layout: Layout) -> Iterator[None]:
        """Upload a layout's pools, or what the same layout with stand-ins adds, then draw from it."""
        for pool in layout.pools:
            for geometry in (pool.geometry, pool.coarse):
                if geometry is not None and id(geometry.attributes) not in self._buffers:
                    self._buffers[id(geometry.attributes)] = buffers = self.own(self.buffers_for(geometry))
                    yield from buffers.upload()
            if pool.look.texture and id(pixels := pool.look.texture.pixels) not in self._images:
                self._images[id(pixels)] = self.own(upload_image(self.ctx, pixels))
                yield
        for pool in layout.pools:
            # Sorting a geometry's elements keeps its table of attributes.
            self._buffers[id(pool.geometry.attributes)].geometry = pool.geometry
        self.layout = layout

    def view_of(self, camera: Camera, size: Size, style: Style) -> View:
        """A view of the scene as it stands now, with the table brought up to date for it."""
        view, table = View(self.scene, camera, size, style), self.table
        table.update(view)
        if not view.perspective and view.far - view.near > _DEEP * view.unit:
            view.narrow_to(
                table.centres[:, table.drawn], table.radii[table.drawn], table.origin, table.length
            )
        return view

    def buffers_for(self, geometry: Geometry) -> Buffers:
        return Buffers(self.ctx, geometry, self._rows, self._scratch)

    @contextmanager
    def looking(self, view: View) -> Iterator[None]:
        """Set the camera and the sections for what is drawn within."""
        if self._looked != (looked := (view, tuple(self.table.origin), self.table.length)):
            self._looked = looked
            self._block.write(view.block(self.table.origin, self.table.length))
        self._block.bind_to_uniform_block(0)
        try:
            yield
        finally:
            self.cut(view, False)
            self.ctx.front_face, self.ctx.cull_face = "ccw", "back"

    def cut(self, view: View, cuts: bool = True) -> tuple[str, ...]:
        """Switch the sections on or off, and return the defines that a shader needs for them."""
        for plane in range(len(view.sections)):
            (self.ctx.enable_direct if cuts else self.ctx.disable_direct)(_CLIP_DISTANCE0 + plane)
        return ("SECTIONS",) if len(view.sections) else ()

    def slices(
        self, calls: list[Call], view: View, depths: moderngl.Texture | None = None
    ) -> Iterator[Slice]:
        """Given the depth buffer that they are drawn to, dense meshes are sifted."""
        for call in calls:
            if depths and self.sieve.pays(call, self.table, view):
                self.cut(view, False)
                for each in self.sieve.sift(call, self.table, view, depths):
                    yield each
                    self.cut(view, False)
            else:
                yield from slices_of(call)

    def draw(self, view: View, each: Slice, flags: int, defines: tuple[str, ...], spacing: float = 0) -> None:
        """`spacing` is how many pixels lie between the points of a stand-in."""
        call, pool, look = each.call, each.call.pool, each.call.pool.look
        sphere = look.kind == "sphere"
        defines = (*defines, look.kind.upper(), *look.defines, *self.cut(view, not sphere))
        program = self.programs.get(
            "surface", "sphere" if sphere else "surface", *defines, *(("MERGED",) if pool.merged else ())
        )
        self.ctx.enable_only(
            flags | moderngl.PROGRAM_POINT_SIZE | (sphere or view.culls) * moderngl.CULL_FACE
        )
        self.ctx.front_face = "cw" if call.mirrored else "ccw"
        self.ctx.cull_face = "front" if sphere else "back"
        uniforms: dict[str, Any] = self._texture_uniforms(look)
        if pool.merged:
            uniforms["placements"] = self.table.texture
        else:
            uniforms["tint"] = float(pool.tints[0])
            refill(self._rows, self.table.rows.take(each.objects, axis=0))
        point_size = view.scale * (3 if self.layout.points < 200_000 else 2)
        set_uniforms(
            program,
            alpha=look.alpha,
            least_alpha=look.least_alpha,
            marks_back=not call.coarse,  # the two sides of a thin wall meet in a stand-in
            culls=view.culls,
            point_size=max(round(point_size), min(1.3 * spacing, 8 * view.scale) if call.coarse else 1),
            **uniforms,
        )
        wide = look.kind == "line" and self.layout.lines < _MANY_LINES
        for nudge in _nudges(round(1.6 * view.scale) if wide else 1):
            set_uniforms(program, nudge=nudge)
            for part in each.parts:
                self._buffers[id(call.geometry.attributes)].draw(program, part, len(each.objects))

    def draw_dots(self, view: View, rows: Floats) -> None:
        program = self.programs.get("splat", "splat", *self.cut(view))
        if program.glo not in self._dot_arrays:
            array = self.ctx.vertex_array(program, [row_column(program, self._rows, "")])
            self._dot_arrays[program.glo] = self.own(array)
        refill(self._rows, rows)
        self.ctx.enable_only(moderngl.DEPTH_TEST | moderngl.PROGRAM_POINT_SIZE)
        self._dot_arrays[program.glo].render(moderngl.POINTS, len(rows))

    def _texture_uniforms(self, look: Look) -> dict[str, Any]:
        if look.texture is None:
            return {}
        image, wraps = self._images[id(look.texture.pixels)], look.texture.wrap
        image.repeat_x, image.repeat_y = repeats = wraps[0] == "repeat", wraps[1] == "repeat"
        smaller = moderngl.LINEAR_MIPMAP_NEAREST if self.programs.software else moderngl.LINEAR_MIPMAP_LINEAR
        image.filter = smaller, moderngl.NEAREST if look.texture.pixelated else moderngl.LINEAR
        if not self.programs.software and not look.texture.pixelated:
            image.anisotropy = 8.0
        return {"image": image, "repeats": repeats, "mirrors": (wraps[0] == "mirror", wraps[1] == "mirror")}


def _nudges(width: int) -> set[Pixel]:
    """The core profile has no wide lines, so one is several thin ones, shifted along both diagonals."""
    steps = [step - (width - 1) / 2 for step in range(width)] or [0]
    return {(step, sign * step) for step in steps for sign in (1, -1)}
