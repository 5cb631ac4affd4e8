"""Small-triangle and occlusion culling before the draw (Wihlidal 2016), for a software renderer alone.

Mesa sets up triangles one by one on one core, but runs fragment shaders eight abreast on all cores. So a
fragment shader writes a cull mask: it drops the triangles that fall between pixel centres, and holds back
those that face away until the depth buffer can tell which of them show. The picture is the same.
`pays` and `cull` are all that the rest knows of it, and `scripts/bench fast-paths` shows its gain.
"""

from collections.abc import Container, Iterator
from functools import cached_property
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from viewer.drawing.batching.draw_calls import SLICE_ELEMENTS, DrawCall, Slice, ranges_of
from viewer.drawing.batching.submeshes import Geometry, in_unit_ball
from viewer.drawing.gpu.instance_table import InstanceTable
from viewer.drawing.gpu.programs import Owner, Programs
from viewer.drawing.gpu.render_target import RenderTarget
from viewer.drawing.view import Area, View
from viewer.geometry.arrays import Ints

_ACROSS, _LINES = 1024, 256
"""A chunk. Larger ones spare read-backs, and overlap less with the drawing."""
_VERTICES_ACROSS = 4096
_YES = 255
_DENSE = 3.5
"""Triangles in the square of a mesh's radius in pixels."""
_FARTHEST_PIXELS = 8000
"""From the table's origin. Past it, rounding could outgrow the margin that the shader allows."""


class SmallTriangleCulling(Owner):
    def __init__(self, programs: Programs) -> None:
        super().__init__()
        self._programs, self._ctx = programs, programs.ctx
        self._positions: dict[int, tuple[moderngl.Texture, Iterator[None]]] = {}
        self.fewest = 100_000
        """A call with fewer triangles is drawn as it is."""

    def pays(self, call: DrawCall, table: InstanceTable, view: View) -> bool:
        batch = call.batch
        fewest = self.fewest * (
            4 if batch.geometry.elements is None else 1
        )  # a soup has six times the vertices
        if not self._programs.software or batch.material_key.kind != "triangle" or call.counts.sum() < fewest:
            return False
        if call.coarse or call.translucent or batch.merged or len(batch.geometry.positions) > 4096 * 16384:
            return False
        centres = table.centres[:, call.objects]
        scales = view.pixels_per_length(centres, table.origin, table.length)
        dense = len(batch.geometry) > _DENSE * (table.radii[call.objects] * scales).max() ** 2
        return bool(dense and np.abs(centres * scales).max() < _FARTHEST_PIXELS)

    def cull(
        self, call: DrawCall, table: InstanceTable, view: View, depths: moderngl.Texture
    ) -> Iterator[Slice]:
        """Each slice must be drawn before the next is asked for."""
        (width, height), geometry = view.size, call.geometry
        screen_from_clip = np.diag([width / 2, height / 2, 0.5, 1])
        screen_from_clip[:3, 3] = (width - 1) / 2, (height - 1) / 2, 0.5
        screen_from_world = (
            screen_from_clip @ view.clip_from_view() @ view.view_from(table.origin, table.length)
        )
        positions, unwritten = self._positions_of(geometry)
        for _ in unwritten:  # Empty slices, between which the frame may pause.
            yield Slice(call, [], call.objects[:1], SLICE_ELEMENTS)
        for objects in call.objects[:, None]:
            world_from_local = np.vstack([table.rows[objects[0], :3], (0, 0, 0, 1)])
            uniforms = {
                "positions": positions,
                "screen_from_local": tuple((screen_from_world @ world_from_local).T.ravel()),
                "front": -1.0 if call.mirrored else 1.0,
                "depths": depths,
            }
            rows = (geometry.rows(part.start, part.stop) for part in ranges_of(call, _ACROSS * _LINES))
            for kept in self._kept(rows, uniforms):
                # Small slices keep Mesa's other threads at work.
                for part in np.array_split(kept, len(kept) // (SLICE_ELEMENTS // 3) + 1):
                    yield Slice(call, [part] if len(part) else [], objects, SLICE_ELEMENTS)

    def keep_only(self, geometries: Container[int]) -> None:
        for identity in [each for each in self._positions if each not in geometries]:
            self._positions.pop(identity)[0].release()

    def release(self) -> None:
        self.keep_only(())
        super().release()

    def _kept(self, rows: Iterator[Ints], uniforms: dict[str, Any]) -> Iterator[Ints]:
        later = []
        for triangles, mask in self._with_masks(_chunks(rows), (), uniforms):
            kept = np.flatnonzero(mask != 0)
            triangles, now = triangles.take(kept, axis=0), mask[kept] == _YES
            later.append(triangles.compress(~now, axis=0))
            yield triangles.compress(now, axis=0)
        for triangles, mask in self._with_masks(_chunks(iter(later)), ("AGAINST_DEPTH",), uniforms):
            yield triangles.compress(mask != 0, axis=0)

    @cached_property
    def _triangles(self) -> moderngl.Texture:
        return self.own(self._table((_ACROSS, _LINES), "i4"))

    @cached_property
    def _mask_target(self) -> RenderTarget:
        return self.own(RenderTarget(self._ctx, (_ACROSS, _LINES), 1))

    def _with_masks(
        self, chunks: Iterator[Ints], defines: tuple[str, ...], uniforms: dict[str, Any]
    ) -> Iterator[tuple[Ints, NDArray[np.uint8]]]:
        """Each chunk with its cull mask. Other cores compute the next mask while this chunk is drawn."""
        if (waiting := next(chunks, None)) is None:
            return
        self._compute_mask(waiting, defines, uniforms)
        for triangles in chunks:
            mask = self._read_mask(waiting)
            self._compute_mask(triangles, defines, uniforms)
            yield waiting, mask
            waiting = triangles
        yield waiting, self._read_mask(waiting)

    def _compute_mask(self, triangles: Ints, defines: tuple[str, ...], uniforms: dict[str, Any]) -> None:
        target = self._ctx.fbo
        _write(self._triangles, triangles, 0)
        with self._mask_target.within(_area(triangles)):
            self._programs.full_screen_pass(
                "triangle_culling", defines=defines, triangles=self._triangles, **uniforms
            )
        target.use()

    def _read_mask(self, triangles: Ints) -> NDArray[np.uint8]:
        return np.frombuffer(
            self._mask_target.framebuffer.read(_area(triangles), 1), np.uint8, len(triangles)
        )

    def _positions_of(self, geometry: Geometry) -> tuple[moderngl.Texture, Iterator[None]]:
        """The table, and the steps that remain to fill it."""
        if id(geometry.attributes) not in self._positions:
            table = self._table((_VERTICES_ACROSS, -(-len(geometry.positions) // _VERTICES_ACROSS)), "f4")
            self._positions[id(geometry.attributes)] = table, _filling(table, geometry)
        return self._positions[id(geometry.attributes)]

    def _table(self, size: tuple[int, int], dtype: str) -> moderngl.Texture:
        table = self._ctx.texture(size, 3, dtype=dtype)
        table.filter = moderngl.NEAREST, moderngl.NEAREST
        return table


def _filling(table: moderngl.Texture, geometry: Geometry) -> Iterator[None]:
    for line in range(0, table.height, 16):
        if line and line % 256 == 0:
            yield
        block = geometry.positions[line * _VERTICES_ACROSS : (line + 16) * _VERTICES_ACROSS]
        _write(table, in_unit_ball(block, geometry.frame), line)


def _area(triangles: Ints) -> Area:
    return 0, 0, _ACROSS, -(-len(triangles) // _ACROSS)


def _write(table: moderngl.Texture, rows: NDArray, line: int) -> None:
    lines, rest = divmod(len(rows), table.width)
    if lines:
        table.write(rows[: len(rows) - rest], (0, line, table.width, lines))
    if rest:
        table.write(rows[-rest:], (0, line + lines, rest, 1))


def _chunks(arrays: Iterator[Ints]) -> Iterator[Ints]:
    """Short arrays joined into as few as fit the tables."""
    chunk: list[Ints] = []
    count = 0
    for array in arrays:
        if count + len(array) > _ACROSS * _LINES:
            yield _whole(chunk)
            chunk, count = [], 0
        chunk.append(array)
        count += len(array)
    if count:
        yield _whole(chunk)


def _whole(chunk: list[Ints]) -> Ints:
    return np.ascontiguousarray(chunk[0]) if len(chunk) == 1 else np.concatenate(chunk)
