"""The hatched caps that close cut solids, and the outlines of the cuts."""

import math

import moderngl
import numpy as np

from viewer.drawing.gpu.cap_buffers import SectionCap
from viewer.drawing.gpu.gpu_scene import GpuScene, nudges
from viewer.drawing.gpu.programs import set_uniforms
from viewer.drawing.passes.frame_targets import FrameTargets
from viewer.drawing.view import View
from viewer.geometry.arrays import Floats

_HATCH_SPACING = 7
"""In window units, at least. It doubles and halves with the zoom, so that the lines stay in their places."""
_LIFT_PIXELS = 0.25
"""Nothing stays in front of a cap, so it can come this much nearer, and cover the faces in its plane."""


def cap_pass(targets: FrameTargets, gpu_scene: GpuScene) -> None:
    ctx, view = targets.ctx, targets.view
    for section in gpu_scene.caps.sections if view.fills_caps else ():
        view_from_disc = _view_from_disc(view, section)
        plane = np.linalg.inv(view_from_disc)[2]
        toward_eye = view.eye @ plane
        if not len(section.geometry.caps) or abs(toward_eye) < 1e-9 * np.linalg.norm(plane[:3]):
            continue
        if view.culls and toward_eye < 0:
            continue
        targets.opaque.use()
        with gpu_scene.bound_view(view):
            program = targets.programs.get("cap", "cap", *section.geometry.defines)
            gpu_scene.set_instances(_row(gpu_scene, section))
            set_uniforms(
                program,
                depth_plane=tuple(_depth_plane(view, plane)),
                lift=_LIFT_PIXELS * (toward_eye > 0),
                lens=view.depth_lens(),
                normal=tuple(np.sign(toward_eye) * plane[:3] / np.linalg.norm(plane[:3])),
                hatching=tuple(_hatching(view, section)),
                corners=3,
                **gpu_scene.field_uniforms,
            )
            ctx.enable_only(moderngl.DEPTH_TEST)
            ctx.depth_func = "<"
            section.caps.draw(program, range(len(section.geometry.caps)), 1)


def outline_pass(targets: FrameTargets, gpu_scene: GpuScene) -> None:
    ctx, view = targets.ctx, targets.view
    for section in gpu_scene.caps.sections:
        picture, framebuffer = targets.strokes
        framebuffer.use()
        with gpu_scene.bound_view(view):
            program = targets.programs.get("stroke", "stroke", *("PALE",) * (not view.fills_caps))
            gpu_scene.set_instances(_row(gpu_scene, section))
            ctx.enable_only(moderngl.DEPTH_TEST)
            ctx.depth_func = "<="
            for nudge in nudges(round(view.scale)):
                set_uniforms(program, nudge=nudge, picture=picture.texture, strength=0.74)
                section.outline.draw(program, range(len(section.geometry.outline)), 1)


def _view_from_disc(view: View, section: SectionCap) -> Floats:
    world_from_disc = section.geometry.world_from_disc
    matrix = view.view_from(world_from_disc[:3, 3], 1)
    matrix[:3, :3] = matrix[:3, :3] @ world_from_disc[:3, :3]
    return matrix


def _row(gpu_scene: GpuScene, section: SectionCap) -> Floats:
    """The disc's frame as a row of the instance table."""
    table, row = gpu_scene.table, section.geometry.world_from_disc.copy()
    row[:3, 3] -= table.origin
    return (row / table.length).astype(np.float32)


def _depth_plane(view: View, plane: Floats) -> Floats:
    """a, b and c, where a * x + b * y + c is the plane's depth, with x and y from the picture's middle."""
    x, y, z, w = plane @ np.linalg.inv(view.clip_from_view())
    return np.array([-x / z / view.size[0], -y / z / view.size[1], 0.5 - 0.5 * w / z])


def _hatching(view: View, section: SectionCap) -> Floats:
    """The scale and the offset that take the disc's coordinates to counts of lines."""
    camera, world_from_disc = view.camera, section.geometry.world_from_disc
    axes, radius = world_from_disc[:3, :2], np.linalg.norm(world_from_disc[:3, 0])
    depth = np.clip(camera.distance, view.near, view.far)
    spacing = 2.0 ** math.ceil(
        math.log2(_HATCH_SPACING * view.scale * camera.height_at(depth) / view.size[1])
    )
    offset = world_from_disc[:3, 3] @ axes / radius / spacing
    return np.array([radius / spacing, *(offset % 1024)])
