"""A hierarchy whose objects follow animations, and whose meshes follow their joints and morph weights."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats
from viewer.scene import events
from viewer.scene.animation.placed_rig import PlacedRig, Pose
from viewer.scene.animation.rig import Animation, DeformedNode, Rig
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.deformer import Deformation
from viewer.scene.shapes.mesh import Mesh

_MOST_NAMED = 20


class PosedHierarchy(Hierarchy):
    """A pose is no edit: `parent_from_object` and each mesh's `unposed` stay as they are under it."""

    __slots__ = ("rigs",)

    def __init__(self) -> None:
        super().__init__()
        self.rigs: tuple[PlacedRig, ...] = ()
        """One for each use of a file in which something can move. Only the methods change it."""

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
        """The one call of `pose` that gives what is shown, starting from rest. None if there is none."""
        posed = [placed.pose for placed in self.rigs if placed.pose.animations]
        names = tuple(dict.fromkeys(name for pose in posed for name in pose.animations))
        shared = Pose(names, posed[0].seconds if posed else 0.0)
        is_shared = all(
            not placed.set_morphs and placed.pose == _as_far_as_known(shared, placed.rig)
            for placed in self.rigs
        )
        return shared if is_shared else None

    def animations_at(self, number: int | None) -> list[str]:
        """The names that `set_pose` takes with this object."""
        rigs = dict.fromkeys(self.rigs[index].rig for index in self._rigs_at(number))
        return list(dict.fromkeys(name for rig in rigs for name in rig.clips))

    def add_rigs(self, rigs: Iterable[PlacedRig]) -> None:
        with self.journal.lock:
            first, self.rigs = len(self.rigs), (*self.rigs, *rigs)
            self._deform(self.rigs[first:])

    def set_pose(self, animations: Sequence[str | int], seconds: float, number: int | None = None) -> None:
        """Pose the files that have any of these animations; with none, put all back at rest.

        `number` limits that to the file that this object is part of, or else to those below it.
        """
        if not math.isfinite(seconds := float(seconds)):
            raise ValueError(f"the time must be a finite number of seconds, not {seconds}")
        with self.journal.lock:
            known = self.animations_at(number)
            pose = Pose(tuple(_animation_named(each, known) for each in animations), seconds)
            rigs, sample = list(self.rigs), cache(Rig.sample)
            for index in self._rigs_at(number):
                placed, own = rigs[index], _as_far_as_known(pose, rigs[index].rig)
                if own.animations:
                    rigs[index] = placed.posed(own, sample(placed.rig, own.animations, own.seconds))
                elif not animations and (placed.pose.animations or placed.set_morphs):
                    rigs[index] = PlacedRig(placed.rig, placed.objects)
            self._show(rigs)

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
            number, now = int(self._numbers(number)[0]), self.morphs_of(number)
            owners = [
                (index, deformed.node)
                for index, placed in enumerate(self.rigs)
                for deformed in placed.rig.deformed
                if number in placed.objects[list(deformed.holders)]
            ]
            if not (now and owners):
                raise ValueError(f'"{self.names[number]}" has no morph targets')
            (index, node), rigs = owners[0], list(self.rigs)
            changed = {**rigs[index].set_morphs, node: _checked_weights(weights, now)}
            rigs[index] = replace(rigs[index], set_morphs=changed)
            self._show(rigs)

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
            self._deform(self.rigs)

    def _outdate_deviation(self, moved: ArrayLike) -> None:
        """Called before these objects are posed."""

    def _rigs_at(self, number: int | None) -> Sequence[int]:
        if number is None:
            return range(len(self.rigs))
        for objects in (self._numbers(number), self.with_descendants(self._numbers(number))):
            if found := [i for i, placed in enumerate(self.rigs) if np.isin(placed.objects, objects).any()]:
                return found
        return []

    def _show(self, rigs: list[PlacedRig]) -> None:
        changed = [new for new, old in zip(rigs, self.rigs, strict=True) if new is not old]
        if not changed:
            return
        moves = any(
            new.sample is not old.sample and len(new.sample.nodes) + len(old.sample.nodes)
            for new, old in zip(rigs, self.rigs, strict=True)
        )
        self.rigs = tuple(rigs)
        if moves:
            objects = np.concatenate([placed.present(self, placed.sample.nodes) for placed in rigs])
            rest = np.concatenate([placed.rig.rest[placed.sample.nodes] for placed in rigs])
            animated = np.concatenate([placed.sample.transforms for placed in rigs])
            there = objects >= 0
            self._outdate_deviation(self._animate(objects[there], rest[there], animated[there]))
        self._deform(changed)
        self.journal.record(events.Posed())

    def _follow(self, moved: ArrayLike) -> None:
        """Bring the skins after joints that were edited."""
        if self.rigs:
            is_moved = np.zeros(self.row_count + 1, bool)  # The last entry serves -1.
            is_moved[self.with_descendants(self._numbers(moved))] = True
            self._deform([placed for placed in self.rigs if is_moved[placed.objects].any()])

    def _deform(self, rigs: Iterable[PlacedRig]) -> None:
        made: dict[Mesh, Mesh] = {}
        for placed in rigs:
            for deformed in placed.rig.deformed:
                self._deform_node(placed, deformed, made)

    def _deform_node(self, placed: PlacedRig, deformed: DeformedNode, made: dict[Mesh, Mesh]) -> None:
        """`made` has the last pose of each mesh, which others in the same pose then share."""
        holders = [number for number in placed.present(self, list(deformed.holders)).tolist() if number >= 0]
        skin = placed.skin_matrices(self, deformed) if deformed.skin and holders else (None, None)
        if skin is None:
            return
        weights, (matrices, rounding) = placed.morph_weights(deformed), skin
        for number in holders:
            mesh = self.shape_of(number)
            # A program may have given the object a mesh of its own.
            if not (
                isinstance(mesh, Mesh) and mesh.deformation and mesh.deformation.deformer is deformed.deformer
            ):
                continue
            if _is_in_pose(mesh, weights, matrices, rounding):
                continue
            self._outdate_deviation(number)
            mesh = self.shape_of(number)
            assert isinstance(mesh, Mesh)
            unposed = mesh.unposed or mesh
            ready = (unposed, made.get(unposed, unposed))
            posed = next((each for each in ready if _is_in_pose(each, weights, matrices, rounding)), None)
            made[unposed] = posed or unposed.deformed(Deformation(deformed.deformer, weights, matrices))
            Hierarchy.set_shape(self, number, made[unposed])  # The same faces, so all work on them holds.


def _is_in_pose(
    mesh: Mesh, morph_weights: tuple[float, ...], matrices: Floats | None, rounding: Floats | None
) -> bool:
    shown = mesh.deformation
    if shown is None or shown.morph_weights != morph_weights:
        return False
    return matrices is None or bool((np.abs(matrices - shown.joint_matrices) <= rounding).all())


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
