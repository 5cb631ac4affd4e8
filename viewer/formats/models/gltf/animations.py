"""A document's animations. A fault in one is noted, and leaves the model and the other tracks usable."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import msgspec
import numpy as np

from viewer.formats.common.notices import notice
from viewer.formats.models.gltf.accessors import Accessors
from viewer.formats.models.gltf.deformers import target_count, unique_names
from viewer.formats.models.gltf.nodes import NodeTree
from viewer.formats.models.gltf.schema import Channel, Gltf, GltfAnimation, KeySampler, item
from viewer.geometry.arrays import Floats
from viewer.progress import report
from viewer.scene.animation.tracks import AnimatedProperty, Interpolation, Track, TrackSet

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_NODE_POINTER = re.compile(r"/nodes/(\d{1,9})/(translation|rotation|scale|weights)")
_TRACK_BYTES = 256


class AnimationReader:
    def __init__(
        self, document: Gltf, nodes: NodeTree, accessors: Accessors, objects: Mapping[int, Sequence[int]]
    ) -> None:
        """`objects` are those that stand for each node."""
        self._document, self._nodes, self._accessors, self._objects = document, nodes, accessors, objects
        self._checked_times: dict[int, Floats] = {}

    def clips(self, notices: list[str]) -> dict[str, tuple[TrackSet, ...]]:
        names, clips = [], []
        for index, text in enumerate(self._document.animations):
            report("Reading animations", index / len(self._document.animations))
            try:
                source = msgspec.json.decode(text, type=GltfAnimation, strict=False)
            except msgspec.DecodeError as error:
                notices.append(f"Animation {index} was skipped: {error}.")
                continue
            name = source.name or f"animation {index}"
            if clip := self._clip(source, name, notices):
                names.append(name)
                clips.append(clip)
        return dict(zip(unique_names(names), clips, strict=True))

    def _clip(self, source: GltfAnimation, name: str, notices: list[str]) -> tuple[TrackSet, ...]:
        alike: dict[tuple[Any, Any, int], list[Track]] = defaultdict(list)
        faults, others = [], []
        for number, channel in enumerate(source.channels):
            node, animated = _target_of(channel)
            if node is None or animated not in get_args(AnimatedProperty):
                others.append(animated)
                continue
            try:
                sampler = item(source.samplers, channel.sampler, "sampler")
                times, values = self._keys(sampler, node, animated)
                tracks = [Track(each, times, values) for each in self._objects.get(node, ())]
                self._accessors.budget.spend(len(tracks) * (_TRACK_BYTES + 16 * len(times) + values.nbytes))
            except ValueError as error:
                faults.append(f"channel {number} ({error})")
                continue
            alike[animated, sampler.interpolation, values.shape[-1]] += tracks
        notices += notice(f'Broken tracks of the animation "{name}" were skipped', faults)
        notices += notice(f'The animation "{name}" also changes what is not played', others)
        clip = tuple(TrackSet(kind, how, tracks) for (kind, how, _), tracks in alike.items() if tracks)
        if not (clip or faults or others):
            notices.append(f'The animation "{name}" moves nothing in the scene, and was skipped.')
        return clip

    def _keys(self, sampler: KeySampler, node: int, animated: str) -> tuple[Floats, Floats]:
        mesh = item(self._nodes.records, node, "node").mesh
        if sampler.interpolation not in get_args(Interpolation):
            raise ValueError(f"the interpolation {sampler.interpolation} is not known")
        width = _WIDTHS.get(animated, 0)
        if animated == "weights" and mesh is not None:
            width = target_count(self._document.meshes[mesh])
        if not width:
            raise ValueError(f"{self._nodes.names[node]} has no morph targets")
        times = self._times(sampler.input)
        shape = (len(times), 3, width) if sampler.interpolation == "CUBICSPLINE" else (len(times), width)
        per_row = _WIDTHS.get(animated, 1)
        values = self._accessors.floats(sampler.output, per_row, math.prod(shape) // per_row)
        if not np.isfinite(values).all():
            raise ValueError("its values are not all finite")
        return times, values.reshape(shape)

    def _times(self, index: int) -> Floats:
        if index not in self._checked_times:
            times = self._accessors.floats(index, 1)[:, 0]
            if not len(times):
                raise ValueError("it has no keys")
            if not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
                raise ValueError("its times are not finite and in order")
            self._checked_times[index] = times
        return self._checked_times[index]


def _target_of(channel: Channel) -> tuple[int | None, str]:
    """The node and its property; or with KHR_animation_pointer, None and whatever else is pointed at."""
    target = channel.target
    if not (pointer := target.extensions and target.extensions.pointer):
        return target.node, target.path
    match = _NODE_POINTER.fullmatch(pointer.pointer)
    return (int(match[1]), match[2]) if match else (None, pointer.pointer)
