"""From a measurement's anchor to the thing that it stands for, and from a selection to an operand."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from viewer.geometry.arrays import Ints, Triple
from viewer.geometry.runs import ranges
from viewer.picking.anchors import anchor_of
from viewer.picking.features.feature import Feature
from viewer.picking.hits.hit import hit_at
from viewer.picking.measuring.reading import Unmeasurable
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.annotations.types import Anchor, Measurement, Operand
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS

Subject: TypeAlias = Feature | SceneObject | Triple


def point_anchors(measurement: Measurement) -> dict[int, Anchor]:
    """By place, the anchors that stand for their own points, and not for a face, an edge or a part."""
    operands = measurement.operands or (Operand(),) * len(measurement.anchors)
    return {at: anchor for at, anchor in enumerate(measurement.anchors) if operands[at].kind == "point"}


def resolve(scene: Scene, anchor: Anchor, operand: Operand) -> Subject:
    """A feature is found afresh at its anchor, so it follows a model that is moved or changed."""
    if operand.kind == "point":
        return position_of(scene, anchor)
    if anchor.object_id is None:
        raise Unmeasurable("What it measured is gone from the model")
    if operand.kind == "object":
        return _ancestor(scene[anchor.object_id], operand.levels_up)
    # Their kernels load slowly.
    from viewer.picking.features.finding import edge_at, feature_at
    from viewer.picking.features.selected import fit

    number = anchor.object_id
    if operand.planes and anchor.kind == "cap":
        from viewer.picking.sections.remembered import as_it_was_cut

        scene, anchor = as_it_was_cut(scene, anchor, operand.planes)
    try:
        if operand.kind == "selection":
            return fit(scene, stored_selection(scene, anchor, operand))
        found = (feature_at if operand.kind == "surface" else edge_at)(scene, anchor)
    except ValueError as error:
        raise Unmeasurable(str(error).capitalize()) from None
    if found is None:
        raise Unmeasurable("Its edge is gone from the model")
    if found.object_id != number:
        found = replace(found, object_id=number)
    return found.point if operand.kind == "centre" else found


def with_its_cut(scene: Scene, anchor: Anchor, operand: Operand) -> Operand:
    """A feature of a cap remembers the planes that made it."""
    if anchor.kind != "cap" or operand.kind not in ("surface", "edge", "centre"):
        return operand
    from viewer.picking.sections.remembered import planes_through

    return replace(operand, planes=planes_through(scene, anchor))


def selection_operands(scene: Scene, selection: Selection) -> list[tuple[Anchor, Operand]]:
    """One for each object that has anything selected. A group is anchored on its first part."""
    found = []
    for whole in selection.objects.tolist():
        members = scene.with_descendants([whole])
        if not len(parts := members[scene.shape_ids[members] >= 0]):
            raise ValueError(f"{scene.names[whole]} holds nothing to measure")
        number = whole if whole in parts else int(parts[0])
        as_object = Operand("object", levels_up=int(scene.depths[number] - scene.depths[whole]))
        shape, rows = scene.shape_of(number), selection.keys[selection.keys >> 32 == number] & 0xFFFFFFFF
        assert shape
        if not isinstance(shape, Mesh):
            found.append((anchor_of(hit_at(scene, number, "sphere", None, (0, 0, shape.radius))), as_object))
            continue
        kind = next(kind for kind in ELEMENT_KINDS if len(shape.elements(kind)))
        row, corners = int(rows[0]) if selection.mode == "face" else 0, shape.elements(kind).shape[1]
        anchor = anchor_of(hit_at(scene, number, kind, row, [1 / corners] * corners))
        if selection.mode == "object":
            found.append((anchor, as_object))
            continue
        breaks = np.flatnonzero(np.diff(rows) > 1) + 1
        runs = zip(
            rows[np.append(0, breaks)].tolist(), (rows[np.append(breaks, 0) - 1] + 1).tolist(), strict=True
        )
        found.append((anchor, Operand("selection", tuple(runs), _digest(shape, selection.mode, rows))))
    return found


def stored_selection(scene: Scene, anchor: Anchor, operand: Operand) -> Selection:
    assert anchor.object_id is not None
    mesh, mode = scene.shape_of(anchor.object_id), "face" if operand.digest.startswith("face") else "vertex"
    starts, stops = np.array(operand.runs, np.int64).reshape(-1, 2).T
    if isinstance(mesh, Mesh) and len(starts):
        count = len(mesh.triangles if mode == "face" else mesh.vertices)
        if (np.diff([0, *np.ravel(operand.runs), count]) >= 0).all():
            rows = ranges(starts, stops - starts)
            if _digest(mesh, mode, rows) == operand.digest:  # type: ignore[arg-type]
                return Selection.of(mode, anchor.object_id, rows)  # type: ignore[arg-type]
    raise Unmeasurable("The model has changed where it was selected")


def _ancestor(part: SceneObject, levels: int) -> SceneObject:
    for _ in range(levels):
        if part.parent is None:
            raise Unmeasurable("Its group is gone from the model")
        part = part.parent
    return part


def _digest(mesh: Mesh, mode: SelectionMode, rows: Ints) -> str:
    """Of the stored pose, so that a selection is measured in any other too."""
    places = (mesh.unposed or mesh).vertices[mesh.triangles[rows] if mode == "face" else rows]
    import hashlib  # It loads OpenSSL, which a start does without.

    return f"{mode}:{hashlib.sha256(places.astype('<f4').tobytes()).hexdigest()[:16]}"
