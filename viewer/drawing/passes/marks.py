"""Paints a style's marks, such as the findings of a mesh check, over the surfaces that they lie on."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import moderngl
import numpy as np

from viewer.drawing.batching.submeshes import Geometry, in_unit_ball
from viewer.drawing.gpu.gpu_scene import GpuScene, nudges
from viewer.drawing.gpu.programs import set_uniforms
from viewer.drawing.gpu.render_target import OVER
from viewer.drawing.passes.frame_targets import FrameTargets
from viewer.geometry.arrays import Floats, Ints, Triple
from viewer.scene.faults.marks import Marks
from viewer.scene.shapes.mesh import Mesh

_MOST_MARKS = 4_000_000
"""Of one colour. Of more, an even sample is drawn."""
_LEAST_BUDGET = 50_000
_FACE_OPACITY = 0.7
"""The shading shows through."""


class _Placed(NamedTuple):
    color: Triple
    corners: Floats
    """(k, 2 or 3, 3), each in the unit ball of its object."""
    objects: Ints
    centres: Floats
    extents: Floats


_placed = WeakKeyDictionary[GpuScene, tuple[object, list[_Placed]]]()


def mark_pass(targets: FrameTargets, gpu_scene: GpuScene, budget: float) -> None:
    """A draft picture, whose `budget` is small, gets a sample of the marks."""
    view = targets.view
    if not view.marks:
        _placed.pop(gpu_scene, None)
        return
    key = view.marks, gpu_scene.scene.journal.revision, id(gpu_scene.batch_set.frames)
    if gpu_scene not in _placed or _placed[gpu_scene][0] != key:
        _placed[gpu_scene] = key, list(_place(gpu_scene, view.marks))
    targets.strokes[1].use()
    targets.ctx.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND | moderngl.PROGRAM_POINT_SIZE)
    targets.ctx.depth_func, targets.ctx.blend_func = "<=", OVER
    with gpu_scene.bound_view(view):
        for each in _placed[gpu_scene][1]:
            some = slice(None, None, math.ceil(len(each.objects) / max(budget, _LEAST_BUDGET)))
            corners, objects = each.corners[some], each.objects[some]
            count = corners.shape[1]
            whole = Geometry(corners.reshape(-1, 3), None, count, {"object": objects.repeat(count)})
            dots = Geometry(each.centres[some], None, 1, {"object": objects, "extent": each.extents[some]})
            for geometry in (whole, dots):
                _draw(targets, gpu_scene, geometry, each.color)


def _draw(targets: FrameTargets, gpu_scene: GpuScene, geometry: Geometry, color: Triple) -> None:
    view, buffers = targets.view, gpu_scene.buffers_for(geometry)
    list(buffers.upload())
    defines = "MERGED", *gpu_scene.set_clipping(view), *("DOT",) * (geometry.corners == 1)
    program = targets.programs.get("mark", "mark", *defines)
    opacity = _FACE_OPACITY if geometry.corners == 3 else 1.0
    set_uniforms(program, instance_table=gpu_scene.table.texture, color=(*color, opacity))
    for nudge in nudges(round(3 * view.scale) if geometry.corners == 2 else 1):
        set_uniforms(program, nudge=nudge)
        buffers.draw(program, range(len(geometry)), 1)
    buffers.release()


def _place(gpu_scene: GpuScene, marks: tuple[Marks, ...]) -> Iterator[_Placed]:
    """One for each colour, in the order given."""
    groups: dict[tuple[Triple, int], list[Marks]] = defaultdict(list)
    for each in marks:
        groups[each.color, each.corners.shape[1]].append(each)
    for (color, count), group in groups.items():
        step = math.ceil(sum(len(each.objects) * len(each.corners) for each in group) / _MOST_MARKS)
        if not (parts := [part for each in group for part in _shown(gpu_scene, each, step)]):
            continue
        points, objects = (
            np.concatenate([each for each, _ in parts]),
            np.concatenate([each for _, each in parts]),
        )
        frames = gpu_scene.batch_set.frames.take(objects.repeat(count), axis=0)
        corners = in_unit_ball(points.reshape(-1, 3), frames).reshape(-1, count, 3)
        finite = np.isfinite(corners).all(axis=(1, 2))
        if len(corners := corners[finite]):
            sides = corners - np.roll(corners, 1, axis=1)
            extents = np.sqrt(np.einsum("ijk,ijk->ij", sides, sides).max(axis=1))
            yield _Placed(color, corners, objects[finite].astype(np.int32), corners.mean(axis=1), extents)


def _shown(gpu_scene: GpuScene, marks: Marks, step: int) -> Iterator[tuple[Floats, Ints]]:
    """The corners and the objects of every `step`th mark, where the picture shows its triangle."""
    scene, drawn = gpu_scene.scene, gpu_scene.table.drawn
    objects = marks.objects[marks.objects < min(len(drawn), scene.row_count)]
    objects = objects[drawn[objects]]
    for shape_id in np.unique(scene.shape_ids[objects]).tolist():
        mesh = scene.shapes[shape_id] if shape_id >= 0 else None
        if not isinstance(mesh, Mesh) or mesh.topology is not marks.topology:
            continue
        own = objects[scene.shape_ids[objects] == shape_id]
        instances, rows = np.divmod(np.arange(0, len(own) * len(marks.corners), step), len(marks.corners))
        owners, shown = own[instances], np.ones(len(rows), bool)
        for number in np.intersect1d(scene.partly_hidden, own).tolist() if len(scene.partly_hidden) else ():
            if (hidden := scene.hidden_elements(number)) is not None:
                run = slice(*np.searchsorted(owners, [number, number + 1]))
                shown[run] = ~hidden[marks.triangles[rows[run]]]
        yield mesh.vertices[marks.corners[rows[shown]]], owners[shown]
