"""A scene's shapes as the records that kernels read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from viewer.kernels import cutouts
from viewer.kernels.memory import address_of
from viewer.kernels.placing import measure_shapes
from viewer.kernels.records import SHAPE
from viewer.picking.trees import sources_of
from viewer.scene.material import Material
from viewer.scene.mesh import Attribute, Mesh
from viewer.scene.scene import Shape

_WRAPS = {"repeat": cutouts.REPEAT, "clamp": cutouts.CLAMP, "mirror": cutouts.MIRROR}


class ShapeTable:
    """It keeps alive every array whose address it holds."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self.shapes = shapes = tuple(shapes)
        self.records = np.zeros(len(shapes), SHAPE)
        self._kept: list[Any] = []
        meshes = {row: shape for row, shape in enumerate(shapes) if isinstance(shape, Mesh)}
        rows, sources = np.fromiter(meshes, np.intp), sources_of(list(meshes.values()))
        self.stack_size = int(sources["stack_size"].max(initial=0))
        self.has_marks = False
        """Whether any mesh has points or lines."""
        self.records["source"][rows] = self._keep(sources) + sources.itemsize * np.arange(len(rows))
        self.records["vertex_count"][rows] = [len(mesh.vertices) for mesh in meshes.values()]
        self.triangle_counts = np.zeros(len(shapes), np.int64)
        self.triangle_counts[rows] = sources["count"]
        self.records["middle"][rows, 0] = np.nan  # Its tree will tell.
        for row, shape in enumerate(shapes):
            if not isinstance(shape, Mesh):
                self.records[["is_sphere", "radius"]][row] = True, shape.radius
                self.records["half_size"][row, :3] = shape.radius
                continue
            if len(shape.lines) or len(shape.points):
                low, high = shape.bounds
                self.records["middle"][row, :3] = (low + high) / 2
                self.records["half_size"][row, :3] = (high - low) / 2
                self.has_marks = True
            if shape.materials and any(material.least_alpha > 0 for material in shape.materials):
                self.records["cutouts"][row] = self._cutouts(shape)
        measure_shapes(address_of(self.records), len(shapes))

    def _keep(self, values: Any, dtype: DTypeLike | None = None) -> int:
        if values is None:
            return 0
        self._kept.append(np.ascontiguousarray(values, dtype))
        return address_of(self._kept[-1])

    def _cutouts(self, mesh: Mesh) -> int:
        material_of = mesh.triangle_labels.materials
        alphas = None
        if mesh.colors is not None:
            scale = 255 if mesh.colors.values.dtype == np.uint8 else 1
            alphas = Attribute(mesh.colors.values[:, 3] / scale, mesh.colors.corners)
        materials = self._keep([self._material(material) for material in mesh.materials], cutouts.MATERIAL)
        values = *self._attribute(mesh, mesh.uvs), *self._attribute(mesh, alphas)
        return self._keep([(materials, self._keep(material_of, np.int32), *values)], cutouts.CUTOUTS)

    def _attribute(self, mesh: Mesh, attribute: Attribute | None) -> tuple[int, int]:
        if attribute is None:
            return 0, 0
        corners = mesh.triangles if attribute.corners is None else attribute.corners
        return self._keep(attribute.values, np.float64), self._keep(corners, np.int32)

    def _material(self, material: Material) -> tuple[Any, ...]:
        alphas, texture = (material.least_alpha, material.color[3] if material.color else 1), material.texture
        if texture is None or material.least_alpha <= 0 or texture.pixels.size == 0:
            return *alphas, 0, 0, 0, 0
        if texture.pixels.shape[2:] != (4,):
            raise ValueError(
                f"a texture's pixels must have shape (height, width, 4), not {texture.pixels.shape}"
            )
        size, wrap = texture.pixels.shape[1::-1], [_WRAPS[each] for each in texture.wrap]
        return *alphas, self._keep(texture.pixels, np.uint8), size, wrap, texture.image_from_uv
