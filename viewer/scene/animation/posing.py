"""A hierarchy whose objects follow animations, and whose meshes follow their joints and morph weights."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from types import MappingProxyType

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from viewer.scene import events
from viewer.scene.animation.deforming import wanted_poses
from viewer.scene.animation.listing import DeformedObjects, deformed_objects
from viewer.scene.animation.placed_rig import PlacedRig, Pose
from viewer.scene.animation.rig import Animation, DeformedNode, Rig
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.mesh import Mesh

_MOST_NAMED = 20


class PosedHierarchy(Hierarchy):
    """A pose is no edit: `parent_from_object` and each mesh's `unposed` stay as they are under it."""

    __slots__ = ("_listed", "rigs")

    def __init__(self) -> None:
        super().__init__()
        self.rigs: tuple[PlacedRig, ...] = ()
        """One for each use of a file in which something can move. Only the methods change it."""
        self._listed: DeformedObjects | None = None

    @property
    def animations(self) -> Mapping[str, Animation]:
        """By name, in the files' order. Files that use one name share its entry."""
        durations: dict[str, float] = {}
        for rig in dict.fromkeys(placed.rig for placed in self.rigs):
            for name, seconds in rig.durations.items():
                durations[name] = max(durations.get(name, 0.0), seconds)
        return MappingProxyType({name: Animation(name, seconds) for name, seconds in durations.items()})

    @property
    def shared_pose(self) -> Pose | None:
        """The one call of `pose` that gives all files the animations and time that they have, or None."""
        posed = [placed.pose for placed in self.rigs if placed.pose.animations]
        names = tuple(dict.fromkeys(name for pose in posed for name in pose.animations))
        shared = Pose(names, posed[0].seconds if posed else 0.0)
        is_shared = all(placed.pose == _as_far_as_known(shared, placed.rig) for placed in self.rigs)
        return shared if is_shared else None

    @property
    def is_posed(self) -> bool:
        return any(placed.pose.animations or placed.set_morphs for placed in self.rigs)

    @property
    def skins(self) -> Mapping[int, Mapping[str, int]]:
        """For each skinned object, its joints' objects by the names that hits give them."""
        return self._listing().skins

    @property
    def joints(self) -> frozenset[int]:
        """The objects that move a skin."""
        return self._listing().joints

    @property
    def morphing(self) -> tuple[int, ...]:
        """The objects that have morph targets."""
        return self._listing().morphing

    def animations_at(self, number: int | None) -> list[str]:
        """The names that `set_pose` takes with this object."""
        rigs = dict.fromkeys(self.rigs[index].rig for index in self._rigs_at(number))
        return list(dict.fromkeys(name for rig in rigs for name in rig.clips))

    def add_rigs(self, rigs: Iterable[PlacedRig]) -> None:
        with self.journal.lock:
            first, self.rigs = len(self.rigs), (*self.rigs, *rigs)
            self._listed = None
            self._skin(self.rigs[first:])

    def set_pose(self, animations: Sequence[str | int], seconds: float, number: int | None = None) -> None:
        """Pose the files that have any of these animations; with none, put all back at rest.

        `number` limits that to the file that this object is part of, or else to those below it.
        """
        with self.journal.lock:
            known = self.animations_at(number)
            pose = Pose(tuple(_animation_named(each, known) for each in animations), float(seconds))
            rigs, sample, pose_of = list(self.rigs), cache(Rig.sample), cache(partial(_as_far_as_known, pose))
            for index in self._rigs_at(number):
                placed, own = rigs[index], pose_of(rigs[index].rig)
                if own.animations:
                    rigs[index] = placed.posed(own, sample(placed.rig, own.animations, own.seconds))
                elif not animations and (placed.pose.animations or placed.set_morphs):
                    rigs[index] = PlacedRig(placed.rig, placed.objects)
            self.show_rigs(rigs)

    def retime(self, seconds_for: Callable[[Pose], float]) -> None:
        """Show each file's present animations at another time."""
        with self.journal.lock:
            rigs, sample = list(self.rigs), cache(Rig.sample)
            for index, placed in enumerate(rigs):
                if placed.pose.animations:
                    pose = Pose(placed.pose.animations, seconds_for(placed.pose))
                    rigs[index] = placed.posed(pose, sample(placed.rig, pose.animations, pose.seconds))
            self.show_rigs(rigs)

    def show_rigs(self, rigs: Sequence[PlacedRig]) -> None:
        """Take the poses of these, which are the scene's own `rigs` at another moment."""
        with self.journal.lock:
            changed = [(new, old) for new, old in zip(rigs, self.rigs, strict=True) if new is not old]
            if not changed:
                return
            moves = any(
                new.sample is not old.sample and len(new.sample.nodes) + len(old.sample.nodes)
                for new, old in changed
            )
            self.rigs = tuple(rigs)
            if moves:
                objects = self.present(np.concatenate([each.objects[each.sample.nodes] for each in rigs]))
                rest = np.concatenate([placed.rig.rest.take(placed.sample.nodes, 0) for placed in rigs])
                animated = np.concatenate([placed.sample.transforms for placed in rigs])
                there = objects >= 0
                self._outdate_deviation(self._animate(objects[there], rest[there], animated[there]))
            self._deform((new, each) for new, old in changed for each in new.deformed_since(old))
            self.journal.record(events.Posed())

    def morphs_are_animated(self, number: int) -> bool:
        """Whether an animation that is shown sets this object's weights."""
        owner = self._owner_of(number)
        return owner is not None and owner[1] in self.rigs[owner[0]].sample.morph_weights

    def morphs_of(self, number: int) -> Mapping[str, float]:
        """The weight of each morph target of an object's mesh."""
        mesh = self.shape_of(number)
        if not (isinstance(mesh, Mesh) and mesh.deformation):
            return MappingProxyType({})
        names, weights = mesh.deformation.deformer.targets, mesh.deformation.morph_weights
        return MappingProxyType(dict(zip(names, weights, strict=True)))

    def set_morphs(self, number: int, weights: Mapping[str, float] | Sequence[float]) -> None:
        """Some weights by name, or all in order."""
        with self.journal.lock:
            now = self.morphs_of(number := int(self._numbers(number)[0]))
            if not now or (owner := self._owner_of(number)) is None:
                raise ValueError(f'"{self.names[number]}" has no morph targets')
            (index, node), rigs = owner, list(self.rigs)
            changed = {**rigs[index].set_morphs, node: _checked_weights(weights, now)}
            rigs[index] = structs.replace(rigs[index], set_morphs=changed)
            self.show_rigs(rigs)

    def set_transforms(self, objects: ArrayLike, parent_from_object: ArrayLike) -> None:
        with self.journal.lock:
            super().set_transforms(objects, parent_from_object)
            self._follow(objects)

    def set_parent(self, number: int, parent: int) -> None:
        with self.journal.lock:
            super().set_parent(number, parent)
            self._follow(number)

    def remove_many(self, objects: ArrayLike) -> None:
        with self.journal.lock:
            super().remove_many(objects)
            self.rigs = tuple(placed for placed in self.rigs if (placed.present(self) >= 0).any())
            self._listed = None
            self._skin(self.rigs)

    def _outdate_deviation(self, moved: ArrayLike) -> None:
        """For a Scene: these objects move or deform."""

    def _listing(self) -> DeformedObjects:
        with self.journal.lock:
            if self._listed is None:
                self._listed = deformed_objects(self, self.rigs)
            return self._listed

    def _owner_of(self, number: int) -> tuple[int, int] | None:
        """The rig and the node whose mesh an object shows."""
        return self._listing().owners.get(number)

    def _take_objects(self, other: Hierarchy) -> None:
        assert isinstance(other, PosedHierarchy)
        super()._take_objects(other)
        self.rigs, self._listed = other.rigs, None

    def _rigs_at(self, number: int | None) -> Sequence[int]:
        if number is None:
            return range(len(self.rigs))
        for objects in (self._numbers(number), self.with_descendants(self._numbers(number))):
            if found := [i for i, placed in enumerate(self.rigs) if np.isin(placed.objects, objects).any()]:
                return found
        return []

    def _follow(self, moved: ArrayLike) -> None:
        """Bring the skins after joints that were edited."""
        if self.rigs:
            is_moved = np.zeros(self.row_count + 1, bool)  # The last entry serves -1.
            is_moved[self.with_descendants(self._numbers(moved))] = True
            self._skin([placed for placed in self.rigs if is_moved[placed.objects].any()])

    def _skin(self, rigs: Iterable[PlacedRig]) -> None:
        self._deform((placed, each) for placed in rigs for each in placed.rig.skinned)

    def _deform(self, nodes: Iterable[tuple[PlacedRig, DeformedNode]]) -> None:
        for wanted in wanted_poses(self, nodes):
            if len(stale := wanted.stale_objects):
                self._outdate_deviation(stale)
                self._set_shapes(stale, wanted.posed_meshes())  # The same faces, so all work on them holds.


def _as_far_as_known(pose: Pose, rig: Rig) -> Pose:
    names = tuple(name for name in pose.animations if name in rig.clips)
    return Pose(names, pose.seconds) if names else Pose()


def _animation_named(given: str | int, known: list[str]) -> str:
    """By its name in any letter case, or by its place from 0."""
    if given in known:
        return str(given)
    alike = [name for name in known if name.casefold() == str(given).casefold()]
    if len(alike) == 1:
        return alike[0]
    if str(given).isdecimal() and int(given) < len(known):
        return known[int(given)]
    if not known:
        raise ValueError("there is no animation to play")
    raise ValueError(f'no animation is called "{given}"; choose from {_listed(known)}')


def _checked_weights(
    given: Mapping[str, float] | Sequence[float], now: Mapping[str, float]
) -> tuple[float, ...]:
    if isinstance(given, Mapping):
        for name in given.keys() - now.keys():
            raise ValueError(f'no morph target is called "{name}"; choose from {_listed(list(now))}')
        given = list({**now, **given}.values())
    weights = tuple(map(float, given))
    if len(weights) != len(now) or not all(map(math.isfinite, weights)):
        raise ValueError(f"morph weights must be {len(now)} finite numbers, not {given!r}")
    return weights


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (", ..." if len(names) > _MOST_NAMED else "")
