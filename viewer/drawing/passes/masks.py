"""Marks where a selection lies in a picture."""

from typing import Any

import moderngl
import numpy as np

from viewer.drawing.batching.submeshes import Geometry, in_unit_ball
from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.point_sizes import point_uniforms
from viewer.drawing.gpu.programs import set_uniforms
from viewer.drawing.gpu.render_target import ADD, OVER
from viewer.drawing.lod.frame_plan import plan_surfaces
from viewer.drawing.passes.frame_targets import FrameTargets
from viewer.drawing.view import View
from viewer.geometry.arrays import Ints, Triple
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.visibility.splats import splat_radius
from viewer.scene.visibility.spreads import splat_spreads

_ROUND_DOTS = 6
"""Narrower dots are square."""


def mark_objects(targets: FrameTargets, count: int, objects: Ints) -> None:
    """Red where the picture shows one of `objects`, and blue where it shows another."""
    flags = np.zeros(count, bool)
    flags[objects] = True
    chosen = targets.object_texture("chosen", flags)
    targets.programs.full_screen_pass("object_mask", id_buffer=targets.id_buffer.texture, chosen=chosen)


def mark_silhouettes(gpu_scene: GpuScene, view: View, objects: Ints, budget: float) -> None:
    """Green wherever `objects` lie, buried or not, if that is cheap."""
    plan = plan_surfaces(gpu_scene, view, budget, objects)
    if plan.cost <= 3 * budget:
        gpu_scene.ctx.blend_func = ADD
        with gpu_scene.bound_view(view):
            for each in gpu_scene.slices(plan.calls, view):
                gpu_scene.draw(view, each, moderngl.BLEND, ("SILHOUETTE",))


def mark_elements(gpu_scene: GpuScene, view: View, chosen: Selection, color: Triple, dot_size: float) -> None:
    """Faces or vertices, where nothing is in front. With a `dot_size`, a face is only a dot."""
    geometry = _geometry(gpu_scene, chosen, 1 if dot_size else 3)
    defines = ("DOT",) if dot_size >= _ROUND_DOTS else ()
    _draw(gpu_scene, view, geometry, defines, point_size=(dot_size or 0.5) * view.scale, color=color)


def mark_splats(gpu_scene: GpuScene, view: View, chosen: Selection) -> None:
    """Red where the picture shows some points of clouds, at the size that they have there."""
    for number in chosen.objects.tolist():
        mesh = gpu_scene.scene.shape_of(number)
        assert isinstance(mesh, Mesh)
        first, end = np.searchsorted(chosen.keys, [number << 32, number + 1 << 32])
        radius = splat_radius(mesh) / gpu_scene.batch_set.frames[number, 3]
        points = Selection("vertex", chosen.keys[first:end])
        geometry, spreads = _geometry(gpu_scene, points, 1), splat_spreads(mesh)
        if spreads and len(geometry):
            rows = _unhidden(gpu_scene.scene, "vertex", points.keys) & 0xFFFFFFFF
            geometry.attributes["spread"] = spreads.by_vertex[
                rows[np.isfinite(mesh.vertices[rows]).all(axis=1)]
            ]
        defines = ("SPLAT", "SPREADS") if spreads else ("SPLAT",)
        _draw(gpu_scene, view, geometry, defines, color=(1, 0, 0), radius=radius)


def _draw(
    gpu_scene: GpuScene, view: View, geometry: Geometry, defines: tuple[str, ...], **uniforms: Any
) -> None:
    if not len(geometry):
        return
    buffers, ctx = gpu_scene.buffers_for(geometry), gpu_scene.ctx
    list(buffers.upload())
    with gpu_scene.bound_view(view):
        program = gpu_scene.programs.get(
            "element", "element", "MERGED", *gpu_scene.set_clipping(view), *defines
        )
        set_uniforms(
            program,
            instance_table=gpu_scene.table.texture,
            **point_uniforms(gpu_scene.batch_set, view),
            **uniforms,
        )
        ctx.enable_only(moderngl.DEPTH_TEST | moderngl.PROGRAM_POINT_SIZE | moderngl.BLEND)
        ctx.depth_func, ctx.blend_func = "<=", OVER
        buffers.draw(program, range(len(geometry)), 1)
    buffers.release()


def _unhidden(scene: Scene, mode: SelectionMode, keys: Ints) -> Ints:
    """Without hidden triangles, and without the hidden points of clouds."""
    if not len(scene.partly_hidden):
        return keys
    shown = np.ones(len(keys), bool)
    for number in np.intersect1d(scene.partly_hidden, keys >> 32).tolist():
        hidden, mesh = scene.hidden_elements(number), scene.shape_of(number)
        if hidden is None or not isinstance(mesh, Mesh):
            continue
        if mode == "vertex":
            by_point, hidden = hidden[mesh.first_element("point") :], np.zeros(len(mesh.vertices), bool)
            hidden[mesh.points[by_point]] = True
        own = slice(*np.searchsorted(keys, [number << 32, number + 1 << 32]))
        shown[own] = ~hidden[keys[own] & 0xFFFFFFFF]
    return keys[shown]


def _geometry(gpu_scene: GpuScene, chosen: Selection, corners: int) -> Geometry:
    scene = gpu_scene.scene
    keys = _unhidden(scene, chosen.mode, chosen.keys[gpu_scene.table.drawn[chosen.keys >> 32]])
    shape_ids = scene.shape_ids[keys >> 32]
    order = np.argsort(shape_ids, kind="stable")
    positions, objects = [np.empty((0, 3), np.float32)], [np.empty(0, np.int32)]
    for group in np.split(order, np.flatnonzero(np.diff(shape_ids[order])) + 1) if len(keys) else ():
        shape_id = shape_ids[group[0]]
        if shape_id >= 0 and isinstance(mesh := scene.shapes[shape_id], Mesh):
            rows: Ints = keys[group] & 0xFFFFFFFF
            if chosen.mode == "face":
                rows = mesh.triangles.take(rows, axis=0)[:, :corners].ravel()
            positions.append(mesh.vertices.take(rows, axis=0))
            objects.append((keys[group] >> 32).astype(np.int32).repeat(corners))
    points, owners = np.concatenate(positions), np.concatenate(objects)
    if not np.isfinite(points).all():
        finite = np.isfinite(points).reshape(-1, 3 * corners).all(axis=1).repeat(corners)
        points, owners = points[finite], owners[finite]
    frames = gpu_scene.batch_set.frames.take(owners, axis=0)
    return Geometry(in_unit_ball(points, frames), None, corners, {"object": owners})
