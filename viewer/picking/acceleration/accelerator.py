"""A scene's two-level acceleration structure: a TLAS over its objects, and a BLAS for each shape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Ints, unit
from viewer.kernels.bvh.build import build_box_bvh
from viewer.kernels.bvh.nodes import WIDTH, Bvh
from viewer.kernels.memory import address_of, aligned
from viewer.kernels.records import one_record
from viewer.kernels.tlas.instances import update_instances
from viewer.kernels.tlas.layout import INSTANCE, TLAS
from viewer.kernels.tlas.update import insert_instances, link_tlas
from viewer.picking.acceleration.caps import CapRows, cap_scene
from viewer.picking.acceleration.heuristic import SingleLevelHeuristic
from viewer.picking.acceleration.scene_mirror import SceneMirror
from viewer.picking.acceleration.shape_table import ShapeTable
from viewer.picking.rays.single import SingleRayTracer
from viewer.scene.section import Section
from viewer.scene.shapes.topology import ELEMENT_KINDS
from viewer.scene.visibility.coplanar import COPLANAR_GAP

_FEW_CHANGES = 64
"""This many objects, and a quarter of all, are refitted sooner than the TLAS is built."""
_TOLERATED_GROWTH = 1.5
"""Of the TLAS's cost by the surface area heuristic. More saves builds, and slows every ray."""


class Accelerator:
    """It keeps alive every array whose address it holds. It is never changed while it has `readers`."""

    tracer: SingleRayTracer

    def __init__(self, mirror: SceneMirror, shapes: ShapeTable) -> None:
        self.mirror, self.shapes = mirror, shapes
        self.readers: list[None] = []
        """An entry for each running query. Appending and popping are atomic, and quicker than a lock."""
        self._instances = aligned(mirror.capacity, INSTANCE)
        self.instances, self.radii = self._instances[: mirror.count], self._instances["radius"]
        self.tlas = one_record(TLAS, instances=address_of(self._instances), shapes=address_of(shapes.records))
        self.address, self._matrices = address_of(self.tlas), address_of(mirror.world_from_object)
        self._build_tlas()
        self.stack_size = 0
        self._fit_stacks()
        self.heuristic = SingleLevelHeuristic(self.tracer)
        self._area = self.tlas["area"]
        self.avoidable_time, self.rays_traced = self.tlas["avoidable_time"], self.tlas["rays_traced"]
        self._has_cutouts = self.tlas["has_cutouts"]
        self._built_area, self._changes = float(self._area[0]), 0
        self._rules: tuple[tuple[Section, ...], bool] = (), False
        self._hidden: dict[int, Bools] = {}
        self.caps: Accelerator | None = None
        """Over the caps of the sections, with an object for each of `cap_rows`."""
        self.cap_rows: list[CapRows] = []
        self.tlas[["coplanar_gap", "see_through"]] = COPLANAR_GAP, address_of(mirror.see_through)
        self._read_rules()

    def suits(self, changed: Ints) -> bool:
        """Whether `follow` is the quicker way to take in changes to these objects."""
        return changed.size <= _FEW_CHANGES + len(self.instances) // 4

    def follow(self, changed: Ints, slots: list[int]) -> bool:
        """Take in what changed in the mirror. Returns False where a new accelerator is needed or quicker."""
        if slots:
            self.shapes.update(self.mirror, slots)
            self._fit_stacks()
        if (known := len(self.instances)) < self.mirror.count:
            self.instances = self._instances[: self.mirror.count]
            self.instances["slot"][known:] = -1
        self._changes += len(changed)
        self._read_rules()
        changed = np.ravel(changed).astype(np.int64, copy=False)
        if not (self._update(changed, 0) or (self._insert(changed) and self._update(changed, 0))):
            return False
        self.avoidable_time[0] = self.rays_traced[0] = 0
        self.heuristic = SingleLevelHeuristic(self.tracer)
        return self._changes <= _FEW_CHANGES or self._area[0] <= _TOLERATED_GROWTH * self._built_area

    def _build_tlas(self) -> None:
        corners = np.empty((2 * self.mirror.count, 3))
        self._update(np.arange(self.mirror.count, dtype=np.int64), address_of(corners))
        bvh = build_box_bvh(corners)
        self.tlas[["root", "node_count", "order_count"]] = bvh.root, len(bvh.nodes), len(bvh.order)
        self.tlas["bvh_centre"][0, :3] = bvh.centre
        self._hold(bvh, np.empty(len(bvh.nodes), np.int64))
        waiting = np.empty(2 * (bvh.stack_size + WIDTH), np.int64)
        link_tlas(self.address, address_of(waiting))

    def _hold(self, bvh: Bvh, parent_slots: Ints) -> None:
        self.bvh, self._parent_slots = bvh, parent_slots
        self.tlas[["nodes", "order", "parent_slots"]] = tuple(
            map(address_of, (bvh.nodes, bvh.order, parent_slots))
        )

    def _insert(self, numbers: Ints) -> bool:
        node_count, order_count = self.tlas[["node_count", "order_count"]][0].item()
        if node_count + len(numbers) > len(self.bvh.nodes) or order_count + len(numbers) > len(
            self.bvh.order
        ):
            spare = len(numbers) + len(self.instances) // 4
            nodes, order, parent_slots = (
                _with_room(array, used, spare)
                for array, used in (
                    (self.bvh.nodes, node_count),
                    (self.bvh.order, order_count),
                    (self._parent_slots, node_count),
                )
            )
            self._hold(self.bvh._replace(nodes=nodes, order=order), parent_slots)
        return bool(insert_instances(self.address, address_of(numbers), len(numbers)))

    def _update(self, numbers: Ints, boxes: int) -> bool:
        columns = self._matrices, address_of(self.mirror.shape_ids), address_of(self.mirror.hittable)
        return bool(update_instances(self.address, address_of(numbers), len(numbers), *columns, boxes))

    def _fit_stacks(self) -> None:
        needed = (WIDTH - 1) * int(self.tlas["max_depth"][0]) + self.shapes.stack_size + 3 * WIDTH
        if needed > self.stack_size:
            self.stack_size = self.tlas["stack_size"] = needed
            self.tracer = SingleRayTracer(self.address, needed)

    def _read_rules(self) -> None:
        self._has_cutouts[0] = self.shapes.has_cutouts
        self.shapes.show_backs(self.mirror.shows_backs)
        if self.mirror.rules != self._rules:
            self._rules = sections, culls = self.mirror.rules
            for row, section in enumerate(sections):
                self.tlas["sections"][0, row, :, :3] = section.point, unit(section.normal)
            self.tlas[["section_count", "cull_backfaces"]] = len(sections), culls
        if self.mirror.hidden is not self._hidden:
            self._hidden, self._mask_addresses = self.mirror.hidden, _mask_addresses(self.mirror)
            self.tlas["hidden"] = address_of(self._mask_addresses) if self._hidden else 0
        if self.mirror.cuts or self.caps:
            scene, self.cap_rows = cap_scene(self.mirror)
            caps = SceneMirror(scene)
            self.caps = Accelerator(caps, ShapeTable(caps, None)) if self.cap_rows else None


def _mask_addresses(mirror: SceneMirror) -> Ints:
    """For each object, where its mask starts for points, for lines and for triangles."""
    addresses = np.zeros((mirror.capacity if mirror.hidden else 0, 3), np.int64)
    for number, mask in mirror.hidden.items():
        mesh = mirror.shapes[mirror.shape_ids[number]]
        addresses[number] = [address_of(mask) + mesh.first_element(kind) for kind in reversed(ELEMENT_KINDS)]
    return addresses


def _with_room(array: NDArray[Any], used: int, spare: int) -> NDArray[Any]:
    larger = aligned(used + spare, array.dtype)
    larger[:used] = array[:used]
    return larger
