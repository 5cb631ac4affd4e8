"""Removals, new names, parents and shapes, and `pickable`: from a scene to a file's `changes`, and back."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import UNSET

from viewer.formats.common.notices import Outcome, notice
from viewer.formats.scene_file.edits.poses import in_stored_pose, still_posable
from viewer.formats.scene_file.embedded import mesh_at
from viewer.formats.scene_file.schema import ObjectChange
from viewer.geometry.arrays import Ints
from viewer.scene.comparison import underived
from viewer.scene.objects.paths import REMOVED, Naming
from viewer.scene.objects.read_only_list import ReadOnlyList
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.source import Snapshot

Changes = dict[int, dict[str, Any]]
"""For each object's number, new values of "name", "parent" (a number), "pickable", "shape" and "removed"."""


def changes_since(base: Snapshot, scene: Scene) -> Changes:
    """Objects added since count as added pickable, under their parent if that came before them."""
    changes: Changes = defaultdict(dict)
    added = np.flatnonzero(scene.exists[base.count :]) + base.count
    for number in base.renamed(scene):
        changes[number]["name"] = scene.names[number]
    for number in base.reshaped(scene):
        slot, shape = base.shape_ids[number], underived(scene.shape_of(number))
        changes[number]["shape"] = in_stored_pose(shape, None if slot < 0 else base.shapes[slot])
    for number in [
        *base.changed_objects(scene, "parents").tolist(),
        *added[scene.parents[added] > added].tolist(),
    ]:
        changes[number]["parent"] = int(scene.parents[number])
    for number in [
        *base.changed_objects(scene, "pickable").tolist(),
        *added[~scene.pickable[added]].tolist(),
    ]:
        changes[number]["pickable"] = bool(scene.pickable[number])
    removed = base.removed(scene)
    for number in removed[~np.isin(base.columns["parents"][removed], removed)].tolist():
        changes[number]["removed"] = True
    return dict(sorted(changes.items()))


def parents_as_added(base: Snapshot, scene: Scene) -> Ints:
    """Of the objects added since, before their changes; REMOVED for those that are gone again."""
    numbers = np.arange(base.count, scene.row_count)
    parents = np.where(scene.parents[numbers] < numbers, scene.parents[numbers], -1)
    return np.where(scene.exists[numbers], parents, REMOVED)


def naming_before_changes(base: Snapshot, scene: Scene) -> Naming:
    names = ReadOnlyList([*base.naming.names[: base.count], *scene.names[base.count :]])
    return Naming(
        names, base.naming.parents[: base.count] + array("i", parents_as_added(base, scene).tolist())
    )


def apply_changes(scene: Scene, changes: Changes) -> None:
    # All leave their parents first, so that no step on the way makes a cycle.
    moved = {number: change["parent"] for number, change in changes.items() if "parent" in change}
    for number in moved:
        scene.set_parent(number, -1)
    for number, parent in moved.items():
        scene.set_parent(number, parent)
    setters: dict[str, Callable[[int, Any], None]] = {
        "name": scene.set_name,
        "shape": lambda number, shape: scene.set_shape(number, still_posable(shape, scene.shape_of(number))),
        "pickable": scene.set_pickable,
    }
    for number, change in changes.items():
        for key in change.keys() & setters:
            setters[key](number, change[key])
    if removed := [number for number, change in changes.items() if change.get("removed")]:
        scene.remove_many(removed)


def stored_changes(
    changes: Changes, naming: Naming, index_of: Callable[[Mesh], int]
) -> tuple[ObjectChange, ...]:
    def fields_of(change: Mapping[str, Any]) -> dict[str, Any]:
        fields = dict(change)
        if "parent" in fields:
            fields["parent"] = None if change["parent"] < 0 else naming.paths[change["parent"]]
        if isinstance(shape := fields.pop("shape", UNSET), Sphere):
            fields["radius"] = float(shape.radius)
        elif shape is not UNSET:
            fields["mesh"] = None if shape is None else index_of(shape)
        return fields

    return tuple(ObjectChange(naming.paths[number], **fields_of(each)) for number, each in changes.items())


def restore_changes(
    scene: Scene, stored: Sequence[ObjectChange], meshes: Sequence[Mesh], aliases: Mapping[str, int | None]
) -> list[ObjectChange]:
    """`aliases` are the stored paths that lead elsewhere now. Returns the changes that found no object."""

    def number_at(path: str) -> int | None:
        return aliases[path] if path in aliases else scene.number_at(path)

    waiting = []
    changes: Changes = defaultdict(dict)
    lost, orphans = [], []
    for each in stored:
        if (number := number_at(each.object)) is None:
            waiting.append(each)
            lost += [] if each.removed else [f'"{each.object}"']
            continue
        fields = {"name": each.name, "pickable": each.pickable, "removed": each.removed}
        change = changes[number]
        change |= {key: value for key, value in fields.items() if value is not None}
        if each.parent is not UNSET:
            parent = -1 if each.parent is None else number_at(each.parent)
            change["parent"] = -1 if parent is None else parent
            orphans += [f'"{each.object}"'] if parent is None else []
            waiting += [ObjectChange(each.object, parent=each.parent)] if parent is None else []
        if each.radius is not None:
            change["shape"] = Sphere(each.radius)
        elif each.mesh is not UNSET:
            change["shape"] = None if each.mesh is None else mesh_at(meshes, each.mesh)
    apply_changes(scene, changes)
    scene.notices += notice(Outcome.PART_GONE, lost) + notice(Outcome.PARENT_GONE, orphans)
    return waiting
