"""What a scene derives from its fields, kept for as long as the journal shows that it holds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, read_only
from viewer.scene import events
from viewer.scene.comparison import ComparedPair
from viewer.scene.fields.catalog import Field, axis_named, fields_of, is_joint_field
from viewer.scene.fields.coloring import Coloring
from viewer.scene.fields.legend import Legend
from viewer.scene.fields.scalars import Quantity, elements_reaching
from viewer.scene.fields.summary import Summary, summarize, summarize_axis
from viewer.scene.journal import objects_of
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.mesh import Mesh

_PLACING = (events.Moved, events.Reparented, events.VisibilityChanged)


class FieldCache:
    """Call with the scene's lock held."""

    def __init__(self) -> None:
        self._revision = -1
        self._fields: dict[str, Field] | None = None
        self._summaries: dict[Quantity, Summary] = {}
        self._legend: Legend | None = None
        self._hiding: object = None
        self._by_value: dict[tuple[Mesh, bytes | None], Bools | None] = {}
        """By mesh; for a coordinate, by mesh and matrix row."""
        self._united: dict[int, tuple[Bools, Bools, Bools]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return FieldCache, ()

    def fields(self, scene: Hierarchy) -> dict[str, Field]:
        self._catch_up(scene)
        if self._fields is None:
            self._fields = fields_of(scene.shapes)
        return self._fields

    def quantity(self, scene: Hierarchy, coloring: Coloring) -> Quantity:
        return Quantity(coloring.field, coloring.component, axis_named(coloring.field, self.fields(scene)))

    def legend(
        self, scene: Hierarchy, coloring: Coloring, bounds: Callable[[], Floats], pair: ComparedPair | None
    ) -> Legend | None:
        """None while no mesh has the field."""
        quantity = self.quantity(scene, coloring)
        field = self.fields(scene).get(coloring.field)
        is_weight = field is None and is_joint_field(scene, coloring.field)
        if field is None and quantity.axis is None and not is_weight:
            return None
        if (summary := self._summaries.get(quantity)) is None:
            summary = self._summaries[quantity] = (
                summarize(scene, quantity)
                if quantity.axis is None
                else summarize_axis(scene, quantity.axis, bounds())
            )
        kept = self._legend
        if not (kept and kept.coloring is coloring and kept.summary is summary and kept.compared is pair):
            self._legend = Legend(coloring, quantity, summary, field.width if field else 1, pair, is_weight)
        return self._legend

    def objects_with(self, scene: Hierarchy, coloring: Coloring) -> Ints:
        quantity = self.quantity(scene, coloring)
        has_it = [
            isinstance(shape, Mesh) if quantity.axis is not None else bool(quantity.attribute_of(shape))
            for shape in scene.shapes
        ]
        return np.flatnonzero(np.array([*has_it, False])[scene.shape_ids])

    def hidden(self, scene: Hierarchy, number: int, legend: Legend, chosen: Bools | None) -> Bools | None:
        """Those that the colouring hides, with the `chosen` ones."""
        coloring, quantity, mesh = legend.coloring, legend.quantity, scene.shape_of(number)
        if coloring.hiding != self._hiding:
            self._hiding, self._by_value, self._united = coloring.hiding, {}, {}
        if not isinstance(mesh, Mesh):
            return None
        matrix = scene.world_from_object[number]
        key = mesh, None if quantity.axis is None else matrix[quantity.axis].tobytes()
        if key not in self._by_value:
            scalars, are_labels = quantity.on(mesh, matrix), not legend.is_interpolated(mesh)
            mask = elements_reaching(mesh, scalars, coloring.hidden, are_labels) if scalars else None
            self._by_value[key] = mask if mask is not None and mask.any() else None
        if (by_value := self._by_value[key]) is None or chosen is None:
            return chosen if by_value is None else by_value
        kept = self._united.get(number)
        if kept is None or kept[0] is not by_value or kept[1] is not chosen:
            kept = self._united[number] = by_value, chosen, read_only(by_value | chosen)
        return kept[2]

    def _catch_up(self, scene: Hierarchy) -> None:
        if self._revision == scene.journal.revision:
            return
        happened, self._revision = scene.journal.events_since(self._revision), scene.journal.revision
        is_reshaped = happened is None or any(isinstance(event, events.ShapeEvent) for event in happened)
        if happened is not None and self._fields == {}:
            # A scene with no data stays so, at the cost of the shapes that came and not of all.
            arrived = map(scene.shape_of, objects_of(happened, events.ShapeEvent))
            self._fields = None if fields_of(arrived) else {}
        elif is_reshaped:
            self._fields = None
        if is_reshaped:
            self._summaries, self._legend = {}, None
            present = set(scene.shapes) if self._by_value else set()
            self._by_value = {key: mask for key, mask in self._by_value.items() if key[0] in present}
            self._united = {}
        elif any(isinstance(event, _PLACING) for event in happened or ()):
            self._summaries = {key: each for key, each in self._summaries.items() if key.axis is None}
            self._by_value = {key: mask for key, mask in self._by_value.items() if key[1] is None}
