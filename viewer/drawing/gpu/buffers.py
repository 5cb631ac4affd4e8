"""One geometry's vertex and index buffers."""

from collections.abc import Iterator
from string import digits
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from viewer.drawing.batching.draw_calls import Part
from viewer.drawing.batching.submeshes import Geometry, in_unit_ball
from viewer.drawing.gpu import direct_gl
from viewer.drawing.gpu.field_colors import FieldColors
from viewer.drawing.gpu.programs import Owner
from viewer.geometry.arrays import Ints

ROW_LAYOUT = ("row_x", "row_y", "row_z", "row_paint")
_BLOCK_ROWS = 1 << 16
_MISSING = {"normal": 0.0, "tangent": 0.0, "uv": 1e30, "color": 1.0, "field": np.nan}
_MODES = {1: moderngl.POINTS, 2: moderngl.LINES, 3: moderngl.TRIANGLES}


class SharedBuffers(Owner):
    """What all geometries draw through: the rows of their instances, and indices gathered for one call."""

    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__()
        self.ctx = ctx
        self.rows, self.indices = (self.own(ctx.buffer(reserve=64, dynamic=True)) for _ in range(2))


class GeometryBuffers(Owner):
    def __init__(self, shared: SharedBuffers, geometry: Geometry) -> None:
        super().__init__()
        self._ctx, self._rows, self._scratch = shared.ctx, shared.rows, shared.indices
        self.geometry = geometry
        self._columns: list[tuple[moderngl.Buffer, str, str]] = []
        self._indices: moderngl.Buffer | None = None
        self._elements: Ints | None = None
        self._arrays: dict[tuple[int, bool], moderngl.VertexArray] = {}
        self._field: moderngl.Buffer | None = None
        self._field_key: object = None
        self._field_defines: tuple[str, ...] = ()

    def upload(self) -> Iterator[None]:
        """In blocks: no large copy is made, and the caller may pause between them."""
        for name, values in _columns_of(self.geometry).items():
            code = {"u": "f1", "i": "i4", "f": "f4"}[values.dtype.kind]
            buffer = self.own(self._ctx.buffer(reserve=values.size * int(code[1])))
            self._columns.append((buffer, f"{values[0].size}{code}", name))
            yield from self._write(buffer, name, values)

    def fits(self, geometry: Geometry) -> bool:
        """Whether `rewrite` can take it."""

        def sizes(each: Geometry) -> object:
            columns = [(name, values.shape, values.dtype.kind) for name, values in _columns_of(each).items()]
            return columns, len(each), each.elements is None and self._indices is not None

        return sizes(geometry) == sizes(self.geometry)

    def rewrite(self, geometry: Geometry) -> Iterator[None]:
        """The path for a mesh that changes: the buffers stay, and only the arrays that differ are written."""
        before, moved = _columns_of(self.geometry), not np.array_equal(geometry.frame, self.geometry.frame)  # type: ignore[arg-type]
        self.geometry, self._field_key = geometry, None
        for (buffer, _, name), values in zip(self._columns, _columns_of(geometry).values(), strict=True):
            if not _same_memory(values, before[name]) or (name == "position" and moved):
                yield from self._write(buffer, name, values)

    def use_field(self, colors: FieldColors) -> tuple[str, ...]:
        """Upload the field on display if it is new, and return the defines that a shader needs for it."""
        if colors.legend is None or colors.by_axis:
            return ("AXIS",) if colors.by_axis else ()
        if colors.key != self._field_key:
            self._field_key, self._field_defines = colors.key, ()
            if column := colors.column(self.geometry):
                self._field = self._field or self.own(self._ctx.buffer(reserve=4))
                refill(self._field, np.ascontiguousarray(column.values))
                self._field_defines = column.defines
        return self._field_defines

    def _write(self, buffer: moderngl.Buffer, name: str, values: NDArray[Any]) -> Iterator[None]:
        for start in range(0, len(values), _BLOCK_ROWS):
            block = values[start : start + _BLOCK_ROWS]
            block = in_unit_ball(block, self.geometry.frame) if name == "position" else _clean(block, name)
            buffer.write(np.ascontiguousarray(block), start * block[0].nbytes)
            yield

    def draw(self, program: moderngl.Program, part: Part, instances: int) -> None:
        corners, gathered, elements = (
            self.geometry.corners,
            not isinstance(part, range),
            self.geometry.elements,
        )
        if not gathered and elements is not None and not _same_memory(elements, self._elements):
            # Only now, as a mesh that is always culled never needs them.
            if self._indices is None:
                self._indices = self.own(self._ctx.buffer(reserve=elements.nbytes))
                self._arrays.clear()
            self._indices.write(np.ascontiguousarray(elements))
            self._elements = elements
        if (program.glo, gathered) not in self._arrays:
            columns: list[tuple[Any, ...]] = [each for each in self._columns if program.get(each[2], None)]
            if self._field and program.get("field", None):
                columns.append((self._field, "4f4" if "VECTORS" in self._field_defines else "f4", "field"))
            if "object" not in self.geometry.attributes:
                columns.append(row_column(program, self._rows, "/i"))
            array = self._ctx.vertex_array(program, columns, self._scratch if gathered else self._indices)
            self._arrays[program.glo, gathered] = self.own(array)
        if not isinstance(part, range):
            refill(self._scratch, part)
        first = part.start * corners if isinstance(part, range) else 0
        direct_gl.draw(
            self._arrays[program.glo, gathered], _MODES[corners], len(part) * corners, first, instances
        )


def row_column(program: moderngl.Program, rows: moderngl.Buffer, rate: str) -> tuple[Any, ...]:
    """Table rows as attributes, stepping over any that the compiler dropped."""
    batch_set = " ".join("4f" if program.get(name, None) else "4x4" for name in ROW_LAYOUT)
    return rows, batch_set + rate, *(name for name in ROW_LAYOUT if program.get(name, None))


def refill(buffer: moderngl.Buffer, data: NDArray[Any]) -> None:
    buffer.orphan(data.nbytes)
    buffer.write(data)


def _columns_of(geometry: Geometry) -> dict[str, NDArray[Any]]:
    return {"position": geometry.positions, **geometry.attributes}


def _same_memory(array: NDArray[Any], other: NDArray[Any] | None) -> bool:
    return array is other or (other is not None and array.__array_interface__ == other.__array_interface__)


def _clean(values: NDArray[Any], name: str) -> NDArray[Any]:
    if values.dtype.kind != "f":
        return values
    with np.errstate(over="ignore"):
        values = values.astype(np.float32, copy=False)
    finite = np.isfinite(values)
    return (
        values
        if finite.all()
        else np.where(finite.all(axis=1)[:, None], values, np.float32(_MISSING[name.rstrip(digits)]))
    )
