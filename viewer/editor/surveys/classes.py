"""Hiding a survey's classes. It is done by mask, so it is a step of undo and outlasts a change of colours."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.editor.commands import coloring
from viewer.editor.editor import Editor
from viewer.editor.overlay.values import CLASS_FIELD, class_text, is_survey, value_at
from viewer.editor.state.history import hiding
from viewer.geometry.arrays import Ints
from viewer.scene.fields.catalog import data_of
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.visibility.splats import is_cloud

_CLASS_COUNT = 256


class SurveyClass(NamedTuple):
    number: int
    share: float
    """Of all points."""
    is_hidden: bool


def classes_of(scene: Scene) -> list[SurveyClass]:
    counts, shown = np.zeros((2, _CLASS_COUNT), np.int64)
    for number, classes in _classified(scene):
        counts += (own := np.bincount(classes, minlength=_CLASS_COUNT))
        mask = scene.element_masks.get(number)
        shown += own if mask is None else np.bincount(classes[~mask[-len(classes) :]], minlength=_CLASS_COUNT)
    return [
        SurveyClass(at, counts[at] / counts.sum(), not shown[at]) for at in np.flatnonzero(counts).tolist()
    ]


def set_hidden(editor: Editor, chosen: int, hidden: bool) -> None:
    masks = {}
    for number, classes in _classified(scene := editor.scene):
        masks[number] = _mask_of(scene, number)
        masks[number][-len(classes) :][classes == chosen] = hidden
    label = f"{'Hide' if hidden else 'Show'} class {class_text(scene, CLASS_FIELD, chosen)}"
    editor.history.apply(hiding(scene, label, masks))


def isolate(editor: Editor, chosen: int) -> None:
    masks = {}
    for number, classes in _classified(scene := editor.scene):
        masks[number] = _mask_of(scene, number)
        masks[number][-len(classes) :] = classes != chosen
    editor.history.apply(hiding(scene, f"Isolate class {class_text(scene, CLASS_FIELD, chosen)}", masks))


def hit_has_class(editor: Editor) -> bool:
    """That of the labels on display, or else of a survey."""
    return _label_at_hit(editor) is not None or _survey_class_at_hit(editor) is not None


def hide_class_of_hit(editor: Editor) -> None:
    if (label := _label_at_hit(editor)) is not None:
        coloring.toggle_class(editor, label)
    elif (chosen := _survey_class_at_hit(editor)) is not None:
        set_hidden(editor, chosen, True)
    editor.workspace.click = None


def _label_at_hit(editor: Editor) -> float | None:
    scene, legend = editor.scene, editor.scene.legend
    if not (editor.hit and legend) or legend.classes is None:
        return None
    return None if is_survey(scene) and legend.quantity.field == CLASS_FIELD else value_at(scene, editor.hit)


def _survey_class_at_hit(editor: Editor) -> int | None:
    return editor.hit.data.get(CLASS_FIELD) if editor.hit and is_survey(editor.scene) else None


def _classified(scene: Scene) -> Iterator[tuple[int, Ints]]:
    """Each cloud that has classes, with that of each of its points."""
    for shape_id, mesh in enumerate(scene.shapes):
        field = data_of(mesh, CLASS_FIELD)
        if isinstance(mesh, Mesh) and is_cloud(mesh) and field and field.domain == "vertex":
            classes = field.values.reshape(len(field.values), -1)[:, 0][mesh.points].astype(np.uint8)
            yield from ((number, classes) for number in np.flatnonzero(scene.shape_ids == shape_id).tolist())


def _mask_of(scene: Scene, number: int) -> np.ndarray:
    """A copy to change. Points come last among a mesh's elements."""
    mesh, mask = scene.shape_of(number), scene.element_masks.get(number)
    assert isinstance(mesh, Mesh)
    return np.zeros(len(mesh.lines) + len(mesh.points), bool) if mask is None else mask.copy()
