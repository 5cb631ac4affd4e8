"""Commands that select the check's findings, and take the view to each in turn."""

from dataclasses import replace
from itertools import product

import numpy as np

from viewer.editor.editor import Editor
from viewer.editor.input import navigation
from viewer.editor.state.click import Click
from viewer.editor.state.selection import select
from viewer.geometry.arrays import Floats, unit
from viewer.geometry.bounds import box_of, diagonal_of, is_empty
from viewer.geometry.transforms import transform_points
from viewer.picking.anchors import seen_hit
from viewer.scene.camera import Camera
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh

_MOST_SELECTED = 50_000_000
_FILL = 0.75
_LEAST_SIZE = 1e-3
"""Of its mesh. A smaller fault is shown with that much of its surroundings."""
_LEAST_SLANT = 0.4
"""The cosine of the most oblique view of a face that is worth having."""
_SIDES = unit([side for side in product((1, 0, -1), repeat=3) if any(side)])


def has_findings(editor: Editor) -> bool:
    return any(each.place_count for each in editor.mesh_check.findings.values())


def select_kind(editor: Editor, kind: str) -> None:
    findings = editor.mesh_check.findings[kind]
    if findings.triangle_count > _MOST_SELECTED:
        editor.prompts.note(f"More than {_MOST_SELECTED:,} triangles cannot be selected")
        return
    select(editor.workspace, findings.selection())
    editor.workspace.click = None


def step(editor: Editor, by: int) -> None:
    """To the next place or the previous one, and on through the other coloured kinds."""
    check = editor.mesh_check
    found = [kind for kind, each in check.findings.items() if each.place_count]
    kind, index, _ = check.visited or (None, 0, None)
    kinds = [each for each in found if each == kind or each not in check.uncolored] or found
    if kind and 0 <= index + by < check.findings[kind].place_count:
        visit(editor, kind, index + by)
        return
    kind = kinds[(kinds.index(kind) + by) % len(kinds) if kind else min(by, 0)]
    visit(editor, kind, 0 if by > 0 else check.findings[kind].place_count - 1)


def visit(editor: Editor, kind: str, index: int = 0) -> None:
    """Select a place, put its largest triangle in the readout, and look at it from where it can be seen."""
    scene, place = editor.scene, editor.mesh_check.findings[kind].place(index)
    editor.mesh_check.visited = kind, index, place
    select(editor.workspace, Selection.of("face", place.object_id, place.triangles))
    editor.workspace.click = None
    mesh, world_from_object = scene.shape_of(place.object_id), scene.world_from_object[place.object_id]
    assert isinstance(mesh, Mesh)
    with np.errstate(invalid="ignore"):
        corners = transform_points(world_from_object, mesh.vertices[mesh.triangles[place.marked]])
        marks = transform_points(world_from_object, mesh.vertices[place.corners])
        normals = np.nan_to_num(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    largest = int(np.einsum("ij,ij->i", normals, normals).argmax())
    if not is_empty(box := box_of(marks.reshape(-1, 3))):
        box = _with_surroundings(box, diagonal_of(transform_points(world_from_object, mesh.bounds)))
        normal = 0 * normals[largest] if kind == "degenerate" else unit(normals[largest])
        point = marks[largest].mean(axis=0) if np.isfinite(marks[largest]).all() else box.mean(axis=0)
        editor.viewport.camera = _clear_view(editor, box, point, normal)
    if not scene.shown[place.object_id]:
        editor.prompts.note(f"{scene.names[place.object_id]} is hidden")
    elif kind != "degenerate":
        row = int(place.marked[largest])
        hit = seen_hit(scene, editor.viewport.camera, place.object_id, "triangle", row, (1 / 3,) * 3)
        editor.workspace.click = Click.on(scene, [hit])


def _with_surroundings(box: Floats, size: float) -> Floats:
    """One face alone says nothing of where it lies in a mesh of this size."""
    reach = min(max(diagonal_of(box), _LEAST_SIZE * size), size / 30)
    return box + np.array([[-reach], [reach]])


def _clear_view(editor: Editor, box: Floats, point: Floats, normal: Floats) -> Camera:
    """From the least changed direction in which nothing hides `point`. If there is none, from within."""
    viewport, picker = editor.viewport, editor.workspace.picker
    camera, back = viewport.camera, -viewport.camera.basis[2]
    sides = np.vstack([back, normal, -normal, _SIDES[np.argsort(-_SIDES @ back)]])
    sides = sides[np.abs(sides @ normal) >= _LEAST_SLANT] if normal.any() else sides[sides.any(axis=1)]
    room = np.full(len(sides), np.inf)
    for at, side in enumerate(sides if picker else ()):
        assert picker
        if not (hit := picker.cast(point, side, min_distance=1e-3 * diagonal_of(box))):
            break
        room[at] = hit.distance
    best = int(room.argmax())
    if not np.array_equal(sides[best], back):
        camera = navigation.seen_from(camera, sides[best], editor.scene.up)
    camera = viewport.framing(box, _FILL, camera)
    if camera.ortho_height is None and camera.distance > room[best]:
        return replace(camera, eye=point + 0.9 * room[best] * sides[best], target=tuple(point))
    return camera
