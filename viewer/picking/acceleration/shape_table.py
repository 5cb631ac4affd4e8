"""A scene's shapes as the records that kernels read, by slot."""

import threading
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.memory import address_of
from viewer.kernels.tlas.instances import measure_shapes
from viewer.kernels.tlas.layout import SHAPE
from viewer.picking.acceleration.alpha_masks import AlphaMasks
from viewer.picking.acceleration.blas_cache import blases_of
from viewer.picking.acceleration.element_table import ElementTable
from viewer.picking.acceleration.scene_mirror import SceneMirror
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ElementKind
from viewer.scene.visibility.coplanar import is_translucent
from viewer.scene.visibility.splats import is_cloud


class ShapeTable:
    """It keeps alive every array whose address it holds."""

    def __init__(self, mirror: SceneMirror, earlier: "ShapeTable | None") -> None:
        """What `earlier` holds of the same shapes is taken over."""
        capacity, count = len(mirror.shapes), mirror.shape_count
        self._shapes: NDArray[Any] = np.empty(capacity, object)
        self.records, self.blases = np.zeros(capacity, SHAPE), np.zeros(capacity, BLAS)
        self._alpha_masks: dict[int, AlphaMasks] = {}
        self._material_tables: dict[int, tuple[NDArray[Any] | None, ...]] = {}
        self._shows_backs: bool = earlier is not None and earlier._shows_backs
        self._with_points_or_lines: set[int] = set()
        self._clouds: set[int] = set()
        self._elements: dict[ElementKind, ElementTable] = {}
        self._stale: dict[ElementKind, set[int]] = {}
        self._making_elements = threading.Lock()
        self.stack_size, slots = 0, list(range(count))
        if earlier is not None:
            slots = self._take_over(earlier, mirror)
        self.records["blas"] = address_of(self.blases) + BLAS.itemsize * np.arange(capacity)
        self.update(mirror, slots)

    @property
    def has_points_or_lines(self) -> bool:
        return bool(self._with_points_or_lines)

    @property
    def has_clouds(self) -> bool:
        return bool(self._clouds)

    @property
    def has_only_cloud_points(self) -> bool:
        """Whether there are no lines, and no points but those of clouds."""
        return self._clouds == self._with_points_or_lines and self.elements("line").is_empty

    @property
    def has_cutouts(self) -> bool:
        return bool(self._alpha_masks)

    def elements(self, kind: ElementKind) -> ElementTable:
        """Made on first use, as rays need no BLAS over lines or points."""
        with self._making_elements:
            if kind not in self._elements:
                self._stale[kind] = {slot for slot, shape in enumerate(self._shapes) if shape is not None}
                self._elements[kind] = ElementTable(len(self._shapes), kind)
            if self._stale[kind]:
                self._elements[kind].update(self._shapes, self._stale[kind])
                self._stale[kind] = set()
            return self._elements[kind]

    def update(self, mirror: SceneMirror, slots: list[int]) -> None:
        slots = [slot for slot in slots if mirror.shapes[slot] is not self._shapes[slot]]
        shapes = mirror.shapes[slots]
        meshes = {row: shape for row, shape in enumerate(shapes) if isinstance(shape, Mesh)}
        rows, blases = np.fromiter(meshes, np.intp), np.zeros(len(slots), BLAS)
        blases[rows] = blases_of(list(meshes.values()))
        records = np.zeros(len(slots), SHAPE)
        records["blas"] = self.records["blas"][slots]
        records["vertex_count"][rows] = [len(mesh.vertices) for mesh in meshes.values()]
        records["middle"][rows, 0] = np.nan  # Its BLAS will tell.
        self._with_points_or_lines.difference_update(slots)
        self._clouds.difference_update(slots)
        material_of, single_sided, translucent = (
            records[key] for key in ("material_of", "single_sided", "translucent")
        )
        for row, (slot, shape) in enumerate(zip(slots, shapes, strict=True)):
            self._alpha_masks.pop(slot, None)
            self._material_tables.pop(slot, None)
            if not isinstance(shape, Mesh):
                records[["is_sphere", "radius"]][row] = True, shape.radius
                records["half_size"][row, :3] = shape.radius
                continue
            if len(shape.topology.lines) or len(shape.topology.points):
                low, high = shape.bounds
                records["middle"][row, :3], records["half_size"][row, :3] = (low + high) / 2, (high - low) / 2
                self._with_points_or_lines.add(slot)
                if is_cloud(shape):
                    self._clouds.add(slot)
            if shape.materials:
                material_of[row], single_sided[row], translucent[row] = self._keep_materials(slot, shape)
            if shape.materials and any(material.least_alpha > 0 for material in shape.materials):
                self._alpha_masks[slot] = AlphaMasks(shape)
                records["cutouts"][row] = self._alpha_masks[slot].address
        self.blases[slots] = blases
        measure_shapes(address_of(records), len(slots))
        self.records[slots], self._shapes[slots] = records, shapes
        self.stack_size = int(blases["stack_size"].max(initial=self.stack_size))
        for stale in self._stale.values():
            stale.update(slots)

    def show_backs(self, shown: bool) -> None:
        """While backs are shown, the kernels find no material single-sided."""
        if shown != self._shows_backs:
            self._shows_backs = shown
            for slot in self._material_tables:
                self.records["single_sided"][slot] = self._addresses(slot)[1]

    def _keep_materials(self, slot: int, mesh: Mesh) -> list[int]:
        """The addresses for a ShapeRecord's `material_of`, `single_sided` and `translucent`."""
        labels = mesh.triangle_labels.materials
        self._material_tables[slot] = (
            None if labels is None else np.ascontiguousarray(labels, np.int32),
            _flag_table(tuple([each.double_sided is False for each in mesh.materials])),
            _flag_table(tuple([is_translucent(mesh, each) for each in mesh.materials])),
        )
        return self._addresses(slot)

    def _addresses(self, slot: int) -> list[int]:
        labels, single_sided, translucent = self._material_tables[slot]
        tables = labels, None if self._shows_backs else single_sided, translucent
        return [0 if table is None else address_of(table) for table in tables]

    def _take_over(self, earlier: "ShapeTable", mirror: SceneMirror) -> list[int]:
        """Returns the slots that are still to fill."""
        shared = min(len(earlier._shapes), mirror.shape_count)
        same = np.zeros(mirror.shape_count, bool)
        same[:shared] = earlier._shapes[:shared] == mirror.shapes[:shared]
        kept = np.flatnonzero(same)
        self._shapes[kept], self.records[kept] = mirror.shapes[kept], earlier.records[kept]
        self.blases[kept], self.stack_size = earlier.blases[kept], earlier.stack_size
        slots = set(kept.tolist())
        self._alpha_masks = {slot: each for slot, each in earlier._alpha_masks.items() if slot in slots}
        self._material_tables = {
            slot: each for slot, each in earlier._material_tables.items() if slot in slots
        }
        self._with_points_or_lines = earlier._with_points_or_lines & slots
        self._clouds = earlier._clouds & slots
        return np.flatnonzero(~same).tolist()


@lru_cache
def _flag_table(flags: tuple[bool, ...]) -> NDArray[np.bool_] | None:
    """Thousands of meshes share a few."""
    return np.array([False, *flags]) if any(flags) else None
