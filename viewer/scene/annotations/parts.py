"""Which object of a changed model is which of the old one: by its place first, and then by its name."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from msgspec import Struct, structs

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.bounds import EMPTY, transform_boxes
from viewer.scene.annotations.anchoring import tolerance_of
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape

_REPEAT = re.compile(r"\[\d+\](?=/|$)")
_KEY_WEIGHTS = np.sqrt([[2, 3, 5], [7, 11, 13]]) / 16
"""Turn a box into one number to sort by. They add up to less than 1, and no two are in a whole ratio."""
_MOST_COINCIDENT = 256
_MOST_COMPARED = 2000


class Parts(Struct, frozen=True, eq=False):
    """What tells objects apart, with no hold on their meshes. Files store it for a few objects only."""

    paths: Sequence[str]
    boxes: Floats
    """In the world (n, 2, 3), each around an object's own shape or else around all below it."""
    vertex_counts: Ints
    is_group: Bools
    exists: Bools

    @classmethod
    def of(cls, scene: Hierarchy) -> "Parts":
        columns = scene.parents, scene.depths, scene.world_from_object, scene.shape_ids
        return cls.measured(scene.paths, *columns, scene.shapes, scene.exists.copy())

    @classmethod
    def measured(
        cls,
        paths: Sequence[str],
        parents: Ints,
        depths: Ints,
        world_from_object: Floats,
        shape_ids: Ints,
        shapes: Sequence[Shape],
        exists: Bools,
    ) -> "Parts":
        # The last entries serve the groups' shape, -1.
        local = np.array([*(shape.bounds for shape in shapes), EMPTY])[shape_ids]
        counts = np.array([*(len(each.vertices) if isinstance(each, Mesh) else 0 for each in shapes), 0])
        with np.errstate(over="ignore", invalid="ignore"):
            boxes, counts, is_group = (
                transform_boxes(world_from_object, local),
                counts[shape_ids],
                shape_ids < 0,
            )
        for level in reversed(levels_of(depths)[1:]):
            held = level[is_group[parents[level]]]
            np.fmin.at(boxes[:, 0], parents[held], boxes[held, 0])
            np.fmax.at(boxes[:, 1], parents[held], boxes[held, 1])
            np.add.at(counts, parents[held], counts[held])
        return cls(paths, boxes, counts, is_group, exists)

    def __len__(self) -> int:
        return len(self.exists)

    def with_look_alikes(self, numbers: Sequence[int], names: Sequence[str]) -> list[int]:
        """These objects, and those that could be taken for one of them: by name, or by lying in its place."""
        keys = _keys(self.boxes)
        in_place = np.flatnonzero(np.isin(keys, keys[list(numbers)]) & self.exists)
        chosen = {*numbers, *in_place[: _MOST_COINCIDENT * len(numbers)].tolist()}
        own_names = {plain_path(names[number]) for number in numbers}
        paths = {plain_path(self.paths[number]) for number in numbers}
        named = (
            each for each in np.flatnonzero(self.exists).tolist() if plain_path(names[each]) in own_names
        )
        return sorted(chosen.union(each for each in named if plain_path(self.paths[each]) in paths))

    def without_places(self) -> "Parts":
        """To be matched by name alone."""
        return structs.replace(self, boxes=np.full_like(self.boxes, np.nan))


def levels_of(depths: Ints) -> list[Ints]:
    """The objects at each depth, the roots first."""
    order = np.argsort(depths, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(depths[order])) + 1)


def plain_path(path: str) -> str:
    """Without the suffixes that number namesakes, which depend on their order in the file."""
    return _REPEAT.sub("", path) if "[" in path else path


def has_namesakes(scene: Hierarchy, path: str | None) -> bool:
    """Whether a path would lead to another object if the file's order changed."""
    if path is None:
        return False
    ends = [*(found.start() for found in re.finditer("/", path)), len(path)]
    return plain_path(path) != path or any(scene.number_at(f"{path[:end]}[2]") is not None for end in ends)


def same_boxes(first: Floats, second: Floats) -> Bools:
    """Whether they agree but for the rounding of an export. An empty box agrees with none."""
    return np.abs(first - second).max(axis=(-2, -1)) <= tolerance_of(first)


@np.errstate(over="ignore", invalid="ignore")
def match_parts(old: Parts, new: Parts, number_at: Callable[[str], int | None]) -> Ints:
    """Each old object's number among the new ones, or -1 where it is gone or nothing is sure."""
    heirs = np.full(len(old), -1)
    if not len(old) or not len(new):
        return heirs
    if old.paths == new.paths:
        at_path = np.arange(len(old))
    else:
        found = (number_at(old.paths[number]) for number in range(len(old)))
        at_path = np.array([-1 if number is None else number for number in found], np.int64)
    unchanged = (at_path >= 0) & old.exists & same_boxes(old.boxes, new.boxes[at_path])
    unchanged &= (old.vertex_counts == new.vertex_counts[at_path]) & (old.is_group == new.is_group[at_path])
    heirs[unchanged] = at_path[unchanged]
    if (unchanged == old.exists).all():
        return heirs
    free = new.exists.copy()
    free[heirs[unchanged]] = False
    _match_in_place(old, new, heirs, free)
    _match_by_name(old, new, heirs, free, lambda parts, number: int(parts.vertex_counts[number]))
    _match_by_name(old, new, heirs, free, lambda parts, number: None)
    return heirs


def _keys(boxes: Floats) -> Floats:
    return (boxes * _KEY_WEIGHTS).sum(axis=(1, 2))


def _boxes_among(boxes: Floats, others: Floats) -> list[list[int]]:
    """For each box, the rows of the others that are the same."""
    keys, other_keys, reach = _keys(boxes), _keys(others), tolerance_of(boxes)
    order = np.argsort(other_keys)
    starts = np.searchsorted(other_keys[order], keys - reach, "left")
    stops = np.minimum(np.searchsorted(other_keys[order], keys + reach, "right"), starts + _MOST_COINCIDENT)
    return [
        order[start:stop][same_boxes(box, others[order[start:stop]])].tolist() if start < stop else []
        for box, start, stop in zip(boxes, starts.tolist(), stops.tolist(), strict=True)
    ]


def _match_in_place(old: Parts, new: Parts, heirs: Ints, free: Bools) -> None:
    """Pair the objects that lie where they lay, those with the most in common first."""
    left, offered, pairs = np.flatnonzero((heirs < 0) & old.exists), np.flatnonzero(free), []
    for number, rows in zip(left.tolist(), _boxes_among(old.boxes[left], new.boxes[offered]), strict=True):
        for heir in offered[rows].tolist():
            was, now = plain_path(old.paths[number]), plain_path(new.paths[heir])
            same_name = was.rpartition("/")[2] == now.rpartition("/")[2]
            same_count = old.vertex_counts[number] == new.vertex_counts[heir]
            if old.is_group[number] == new.is_group[heir] and (same_name or same_count):
                pairs.append((not same_count, was != now, not same_name, number, heir))
    for *_, number, heir in sorted(pairs):
        if heirs[number] < 0 and free[heir]:
            heirs[number], free[heir] = heir, False


def _match_by_name(
    old: Parts, new: Parts, heirs: Ints, free: Bools, trait: Callable[[Parts, int], Hashable]
) -> None:
    """Pair the objects that have moved or changed, among those that share a name and a trait."""
    if not ((heirs < 0) & old.exists).any():
        return
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, parts in enumerate((old, new)):
        for number in np.flatnonzero(parts.exists).tolist():
            groups[plain_path(parts.paths[number]), trait(parts, number)][side].append(number)
    for before, after in groups.values():
        if len(before) != len(after):
            continue  # One was added or deleted, so their order says nothing.
        left, offered = [each for each in before if heirs[each] < 0], [each for each in after if free[each]]
        if not left or len(left) != len(offered):
            continue
        kept_order = all(heirs[was] in (-1, now) for was, now in zip(before, after, strict=True))
        order = [0] if len(before) == 1 else _order_of_moved(old.boxes[left], new.boxes[offered], kept_order)
        if order is not None:
            heirs[left], free[offered] = np.array(offered)[order], False


def _order_of_moved(before: Floats, after: Floats, kept_order: bool) -> list[int] | None:
    """Which of some namesakes that have all moved is which, if that is sure."""
    in_order = list(range(len(before))) if kept_order else None
    if len(before) == 1 or np.isnan(before).any() or np.isnan(after).any():
        return in_order
    was, now = before.mean(axis=1), after.mean(axis=1)
    shifted = _boxes_among(before + (now.mean(axis=0) - was.mean(axis=0)), after)
    if all(len(rows) == 1 for rows in shifted) and len({rows[0] for rows in shifted}) == len(shifted):
        return [rows[0] for rows in shifted]
    # They keep their order if they turned or spread as one, or if each is still the nearest to its old place.
    was, now = was - was.mean(axis=0), now - now.mean(axis=0)
    misfit = was @ np.linalg.lstsq(was, now, rcond=None)[0] - now
    if np.abs(misfit).max() <= 1e-3 * np.abs(now).max():
        return in_order
    if len(was) > _MOST_COMPARED:
        return None
    nearest = np.linalg.norm(was[:, None] - now, axis=2).argmin(axis=1)
    return in_order if nearest.tolist() == in_order else None
