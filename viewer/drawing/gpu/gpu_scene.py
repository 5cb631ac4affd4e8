"""One scene on the graphics card, and the drawing of a plan."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl

from viewer.drawing.batching.batches import BatchSet
from viewer.drawing.batching.draw_calls import DrawCall, Slice, slices_of
from viewer.drawing.batching.submeshes import Geometry
from viewer.drawing.creases.crease_lines import CreaseLines
from viewer.drawing.gpu import direct_gl
from viewer.drawing.gpu.buffers import GeometryBuffers, SharedBuffers, refill, row_column
from viewer.drawing.gpu.cap_buffers import CapBuffers
from viewer.drawing.gpu.field_colors import FieldColors
from viewer.drawing.gpu.instance_table import InstanceTable
from viewer.drawing.gpu.material_table import MaterialTable
from viewer.drawing.gpu.point_sizes import needs_cones, point_uniforms
from viewer.drawing.gpu.programs import Owner, Programs, set_uniforms
from viewer.drawing.gpu.triangle_culling import SmallTriangleCulling
from viewer.drawing.lod.pacing import Pacing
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
    def __init__(self, programs: Programs, scene: Scene, batch_set: BatchSet, pacing: Pacing) -> None:
        super().__init__()
        self.pacing = pacing
        self.elements_drawn = 0
        """A running total."""
        self.ctx, self.programs, self.scene, self.batch_set = programs.ctx, programs, scene, batch_set
        self.table = self.own(InstanceTable(self.ctx, scene, batch_set.frames))
        self._block = self.own(self.ctx.buffer(reserve=BLOCK_BYTES, dynamic=True))
        self._shared = self.own(SharedBuffers(self.ctx))
        self.creases = self.own(CreaseLines(self._shared, self.table))
        self.caps = self.own(CapBuffers(self._shared, scene, self.table))
        self.culling = self.own(SmallTriangleCulling(programs))
        self._bound: object = None
        self._buffers: dict[int, GeometryBuffers] = {}
        """By the identity of a geometry's table of attributes, which sorting its elements keeps."""
        self._materials = self.own(MaterialTable(programs))
        self._dot_arrays: dict[int, moderngl.VertexArray] = {}
        self.field_colors = self.own(FieldColors(self.ctx))
        self.field_uniforms: dict[str, Any] = {}
        """For the bound view."""
        self.has_ties = False
        """Whether a picture has shown coplanar surfaces."""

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
        self.field_colors.update(self.scene.legend)
        self.caps.update(self.batch_set)
        if not view.perspective and view.far - view.near > _DEEP * view.unit:
            view.narrow_to(
                table.centres[:, table.drawn], table.radii[table.drawn], table.origin, table.length
            )
        return view

    def buffers_for(self, geometry: Geometry) -> GeometryBuffers:
        return GeometryBuffers(self._shared, geometry)

    @contextmanager
    def bound_view(self, view: View) -> Iterator[None]:
        """Set the camera and the sections for what is drawn within."""
        if self._bound != (bound := (view, tuple(self.table.origin), self.table.length)):
            self._bound, self.field_uniforms = bound, self.field_colors.uniforms(view)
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
                yield from slices_of(call, self.pacing.slice_elements)

    def draw(
        self,
        view: View,
        each: Slice,
        flags: int,
        defines: tuple[str, ...],
        spacing: float = 0,
        **uniforms: Any,
    ) -> None:
        """`spacing` is how many pixels lie between the points of an LOD."""
        call, batch, material_key = each.call, each.call.batch, each.call.batch.material_key
        sphere, buffers = material_key.kind == "sphere", self._buffers[id(call.geometry.attributes)]
        defines = (
            *defines,
            material_key.kind.upper(),
            *material_key.defines,
            *view.channel_defines,
            *self.set_clipping(view, not sphere),
            *buffers.use_field(self.field_colors),
            *("MERGED",) * batch.merged,
        )
        if material_key.kind == "point":
            uniforms |= point_uniforms(self.batch_set, view, spacing if call.coarse else 0)
            defines += ("CONES",) * needs_cones(batch, self.table, view)
        program = self.programs.get("surface", "sphere" if sphere else "surface", *defines)
        culls = view.culls or (material_key.double_sided is False and not view.shows_backs)
        self.ctx.enable_only(flags | moderngl.PROGRAM_POINT_SIZE | (sphere or culls) * moderngl.CULL_FACE)
        self.ctx.front_face = "cw" if call.mirrored else "ccw"
        self.ctx.cull_face = "front" if sphere else "back"
        uniforms |= self._materials.bind(material_key) | self.field_uniforms
        if batch.merged:
            uniforms["instance_table"] = self.table.texture
        else:
            uniforms |= {"tint": float(batch.tints[0]), "detail": batch.detail}
            self.set_instances(self.table.rows.take(each.objects, axis=0))
        set_uniforms(
            program,
            # The two sides of a thin wall meet in an LOD.
            marks_back=material_key.double_sided is None and not call.coarse,
            culls=culls,
            corners=call.geometry.corners,
            **uniforms,
        )
        self.elements_drawn += each.elements
        wide = material_key.kind == "line" and self.batch_set.lines < _MANY_LINES
        for nudge in nudges(round(1.6 * view.scale) if wide else 1):
            set_uniforms(program, nudge=nudge)
            for part in each.parts:
                buffers.draw(program, part, len(each.objects))

    def set_instances(self, rows: Floats) -> None:
        """The table rows that the next geometry is drawn with, unless it is a merged one."""
        refill(self._shared.rows, rows)

    def draw_dots(self, view: View, rows: Floats) -> None:
        colors = self.field_colors
        field = () if colors.legend is None else ("AXIS",) if colors.by_axis else ("FIELD",)
        program = self.programs.get("splat", "splat", *self.set_clipping(view), *field)
        set_uniforms(program, **self.field_uniforms)
        if program.glo not in self._dot_arrays:
            array = self.ctx.vertex_array(program, [row_column(program, self._shared.rows, "")])
            self._dot_arrays[program.glo] = self.own(array)
        self.set_instances(rows)
        self.ctx.enable_only(moderngl.DEPTH_TEST | moderngl.PROGRAM_POINT_SIZE)
        direct_gl.draw(self._dot_arrays[program.glo], moderngl.POINTS, len(rows))


def nudges(width: int) -> set[Pixel]:
    """The core profile has no wide lines, so one is several thin ones, shifted along both diagonals."""
    steps = [step - (width - 1) / 2 for step in range(width)] or [0]
    return {(step, sign * step) for step in steps for sign in (1, -1)}
