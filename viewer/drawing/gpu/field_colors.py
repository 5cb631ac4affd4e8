"""A scene's colouring on the graphics card. New limits cost a few uniforms, and a new field one buffer."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import moderngl
import numpy as np

from viewer.drawing.batching.batches import BatchSet
from viewer.drawing.batching.field_values import ABSENT, field_defines
from viewer.drawing.batching.submeshes import Geometry, MeshRows
from viewer.drawing.view import View
from viewer.geometry.arrays import Floats
from viewer.scene.fields.colormaps import NAN_COLOR
from viewer.scene.fields.legend import Legend
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape

_COLORS_ACROSS = 1024


class FieldColumn(NamedTuple):
    values: Floats
    """One for each position of a geometry: (n,), or (n, 4) for vectors."""
    defines: tuple[str, ...]


class FieldColors:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self.legend: Legend | None = None
        self.key: Hashable = None
        """Columns hold while this stays the same."""
        self._table: moderngl.Texture | None = None
        self._attributes: dict[Shape, Attribute | None] = {}
        """For one frame, as a mesh may have many submeshes."""
        self._samples: tuple[Hashable, BatchSet, Floats] | None = None

    @property
    def by_axis(self) -> bool:
        return self.legend is not None and self.legend.quantity.axis is not None

    def update(self, legend: Legend | None) -> None:
        self._attributes = {}
        if legend is self.legend:
            return
        self.release()
        self.legend, self.key = legend, legend and legend.drawn_key
        if legend:
            lines = len(legend.table) // _COLORS_ACROSS + 1
            colors = np.full((lines * _COLORS_ACROSS, 4), (*NAN_COLOR, 255), np.uint8)
            colors[: len(legend.table), :3] = legend.table
            self._table = self._ctx.texture((_COLORS_ACROSS, lines), 4, colors)

    def release(self) -> None:
        if self._table:
            self._table.release()
        self._table = self.legend = self.key = None

    def uniforms(self, view: View) -> dict[str, Any]:
        """Those that color_map.glsl declares."""
        if (legend := self.legend) is None:
            return {}
        low, high = np.log2(legend.drawn_limits) if legend.log else legend.drawn_limits
        plane = np.zeros(4)
        if (axis := legend.quantity.axis) is not None:
            # Counting from the lower limit keeps the digits of map coordinates.
            origin = 0 if legend.log else low
            plane[:] = *(view.camera.basis[:, axis] * view.unit), view.anchor[axis] - origin
            low, high = low - origin, high - origin
        return {
            "color_table": self._table,
            "color_count": len(legend.table),
            "field_scale": tuple(np.clip((low, 1 / (high - low)), -1e38, 1e38)),
            "field_log": legend.log,
            "field_plane": tuple(plane),
        }

    def column(self, geometry: Geometry) -> FieldColumn | None:
        """None if none of the geometry's meshes has the field."""
        parts = [self._values_of(origin) for origin in geometry.origins]
        present = [origin for origin, part in zip(geometry.origins, parts, strict=True) if part is not None]
        if not present or self.legend is None:
            return None
        vectors = any(part is not None and part.ndim == 2 for part in parts)
        if len(parts) == 1 and parts[0] is not None and not vectors:
            values = parts[0]
        else:
            values = np.zeros((sum(origin.size for origin in geometry.origins), 4 if vectors else 1), "f4")
            start = 0
            for origin, part in zip(geometry.origins, parts, strict=True):
                rows = np.reshape(ABSENT if part is None else part, (1 if part is None else len(part), -1))
                values[start : start + origin.size, : rows.shape[1]] = rows
                start += origin.size
        if geometry.origin_rows is not None:
            values = values.take(geometry.origin_rows, axis=0)
        by_corner = geometry.corners > 1 and all(origin.elements is not None for origin in geometry.origins)
        nearest = by_corner and not all(self.legend.is_interpolated(origin.shape) for origin in present)
        return FieldColumn(values, field_defines(vectors, nearest))

    def samples(self, batch_set: BatchSet) -> Floats:
        """One value for each cluster, for the objects that are drawn as a single dot."""
        if self._samples is None or self._samples[:2] != (self.key, batch_set):
            found = []
            for batch in batch_set.batches:
                rows = batch.geometry.take(batch.starts[:-1])[:, 0]
                column = self.column(batch.geometry)
                values = np.full(len(rows), ABSENT) if column is None else column.values[rows]
                if values.ndim == 2 and values.shape[1] > 1:
                    lengths = np.linalg.norm(values.astype(np.float64), axis=1)
                    values = np.where(values[:, 0] == ABSENT, ABSENT, lengths)
                found.append(values.ravel())
            self._samples = self.key, batch_set, np.concatenate(found)
        return self._samples[2]

    def _values_of(self, origin: MeshRows) -> Floats | None:
        assert self.legend
        if origin.shape not in self._attributes:
            self._attributes[origin.shape] = self.legend.drawn_values(origin.shape)
        attribute = self._attributes[origin.shape]
        return origin.gather(attribute) if attribute and isinstance(origin.shape, Mesh) else None
