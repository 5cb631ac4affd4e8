"""One scene on the graphics card, and the drawing of a plan."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl

from viewer.drawing.batching.batches import BatchSet
from viewer.drawing.batching.draw_calls import DrawCall, Slice, slices_of
from viewer.drawing.batching.submeshes import Geometry
from viewer.drawing.gpu.buffers import GeometryBuffers, refill, row_column
from viewer.drawing.gpu.instance_table import InstanceTable
from viewer.drawing.gpu.material_table import MaterialTable
from viewer.drawing.gpu.programs import Owner, Programs, set_uniforms
from viewer.drawing.gpu.triangle_culling import SmallTriangleCulling
from viewer.drawing.view import BLOCK_BYTES, View
from viewer.geometry.arrays import Floats, Pixel, Size
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.style import Style

_CLIP_DISTANCE0 = 0x3000
_DEEP = 1000
"""Picture heights, past which a step of the depth buffer nears the width of a pixel."""
_MANY_LINES = 100_000


class GpuScene(Owner):
    def __init__(self, programs: Programs, scene: Scene, batch_set: BatchSet) -> None:
        super().__init__()
        self.ctx, self.programs, self.scene, self.batch_set = programs.ctx, programs, scene, batch_set
        self.table = self.own(InstanceTable(self.ctx, scene, batch_set.frames))
        self._block = self.own(self.ctx.buffer(reserve=BLOCK_BYTES, dynamic=True))
        self._rows, self._scratch = (self.own(self.ctx.buffer(reserve=64, dynamic=True)) for _ in range(2))
        self.culling = self.own(SmallTriangleCulling(programs))
        self._bound: object = None
        self._buffers: dict[int, GeometryBuffers] = {}
        """By the identity of a geometry's table of attributes, which sorting its elements keeps."""
        self._materials = self.own(MaterialTable(programs))
        self._dot_arrays: dict[int, moderngl.VertexArray] = {}

    def upload(self, batch_set: BatchSet) -> Iterator[None]:
        """Upload what is new in a batch set, release what it lacks, and draw from it from then on."""
        wanted = {
            id(geometry.attributes): (geometry, batch.submesh_key if geometry is batch.geometry else None)
            for batch in batch_set.batches
            for geometry in (batch.geometry, batch.coarse)
            if geometry is not None
        }
        retired = {
            batch.submesh_key: id(batch.geometry.attributes)
            for batch in self.batch_set.batches
            if batch.submesh_key and id(batch.geometry.attributes) not in wanted
        }
        for identity, (geometry, key) in wanted.items():
            if identity in self._buffers:
                self._buffers[identity].geometry = geometry
            elif key in retired and self._buffers[retired[key]].fits(geometry):
                self._buffers[identity] = self._buffers.pop(retired.pop(key))
                yield from self._buffers[identity].rewrite(geometry)
            else:
                self._buffers[identity] = self.buffers_for(geometry)
                yield from self._buffers[identity].upload()
        yield from self._materials.upload(keys := [batch.material_key for batch in batch_set.batches])
        for identity in self._buffers.keys() - wanted:
            self._buffers.pop(identity).release()
        self._materials.keep_only(keys)
        self.culling.keep_only(wanted)
        self.batch_set = batch_set

    def release(self) -> None:
        while self._buffers:
            self._buffers.popitem()[1].release()
        super().release()

    def view_of(self, camera: Camera, size: Size, style: Style) -> View:
        """A view of the scene as it stands now, with the table brought up to date for it."""
        view, table = View(self.scene, camera, size, style), self.table
        table.update(view)
        if not view.perspective and view.far - view.near > _DEEP * view.unit:
            view.narrow_to(
                table.centres[:, table.drawn], table.radii[table.drawn], table.origin, table.length
            )
        return view

    def buffers_for(self, geometry: Geometry) -> GeometryBuffers:
        return GeometryBuffers(self.ctx, geometry, self._rows, self._scratch)

    @contextmanager
    def bound_view(self, view: View) -> Iterator[None]:
        """Set the camera and the sections for what is drawn within."""
        if self._bound != (bound := (view, tuple(self.table.origin), self.table.length)):
            self._bound = bound
            self._block.write(view.block(self.table.origin, self.table.length))
        self._block.bind_to_uniform_block(0)
        try:
            yield
        finally:
            self.set_clipping(view, False)
            self.ctx.front_face, self.ctx.cull_face = "ccw", "back"

    def set_clipping(self, view: View, clips: bool = True) -> tuple[str, ...]:
        """Switch the sections on or off, and return the defines that a shader needs for them."""
        for plane in range(len(view.sections)):
            (self.ctx.enable_direct if clips else self.ctx.disable_direct)(_CLIP_DISTANCE0 + plane)
        return ("SECTIONS",) if len(view.sections) else ()

    def slices(
        self, calls: list[DrawCall], view: View, depths: moderngl.Texture | None = None
    ) -> Iterator[Slice]:
        """Given the depth buffer that they are drawn to, dense meshes are culled."""
        for call in calls:
            if depths and self.culling.pays(call, self.table, view):
                self.set_clipping(view, False)
                for each in self.culling.cull(call, self.table, view, depths):
                    yield each
                    self.set_clipping(view, False)
            else:
                yield from slices_of(call)

    def draw(self, view: View, each: Slice, flags: int, defines: tuple[str, ...], spacing: float = 0) -> None:
        """`spacing` is how many pixels lie between the points of an LOD."""
        call, batch, material_key = each.call, each.call.batch, each.call.batch.material_key
        sphere = material_key.kind == "sphere"
        defines = (
            *defines,
            material_key.kind.upper(),
            *material_key.defines,
            *self.set_clipping(view, not sphere),
        )
        program = self.programs.get(
            "surface", "sphere" if sphere else "surface", *defines, *(("MERGED",) if batch.merged else ())
        )
        self.ctx.enable_only(
            flags | moderngl.PROGRAM_POINT_SIZE | (sphere or view.culls) * moderngl.CULL_FACE
        )
        self.ctx.front_face = "cw" if call.mirrored else "ccw"
        self.ctx.cull_face = "front" if sphere else "back"
        uniforms: dict[str, Any] = dict(self._materials.bind(material_key))
        if batch.merged:
            uniforms["instance_table"] = self.table.texture
        else:
            uniforms["tint"] = float(batch.tints[0])
            refill(self._rows, self.table.rows.take(each.objects, axis=0))
        point_size = view.scale * (3 if self.batch_set.points < 200_000 else 2)
        set_uniforms(
            program,
            marks_back=not call.coarse,  # the two sides of a thin wall meet in an LOD
            culls=view.culls,
            point_size=max(round(point_size), min(1.3 * spacing, 8 * view.scale) if call.coarse else 1),
            **uniforms,
        )
        wide = material_key.kind == "line" and self.batch_set.lines < _MANY_LINES
        for nudge in _nudges(round(1.6 * view.scale) if wide else 1):
            set_uniforms(program, nudge=nudge)
            for part in each.parts:
                self._buffers[id(call.geometry.attributes)].draw(program, part, len(each.objects))

    def draw_dots(self, view: View, rows: Floats) -> None:
        program = self.programs.get("splat", "splat", *self.set_clipping(view))
        if program.glo not in self._dot_arrays:
            array = self.ctx.vertex_array(program, [row_column(program, self._rows, "")])
            self._dot_arrays[program.glo] = self.own(array)
        refill(self._rows, rows)
        self.ctx.enable_only(moderngl.DEPTH_TEST | moderngl.PROGRAM_POINT_SIZE)
        self._dot_arrays[program.glo].render(moderngl.POINTS, len(rows))


def _nudges(width: int) -> set[Pixel]:
    """The core profile has no wide lines, so one is several thin ones, shifted along both diagonals."""
    steps = [step - (width - 1) / 2 for step in range(width)] or [0]
    return {(step, sign * step) for step in steps for sign in (1, -1)}
