"""A camera fitted to a scene: everything is composed in float64 here, and cast last."""

from copy import copy
from math import ceil
from typing import TypeAlias

import numpy as np

from viewer.drawing.passes.palette import PALETTES
from viewer.geometry.arrays import Bools, Floats, Pixel, Size, unit
from viewer.geometry.bounds import corners_of, is_empty
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.section import MAX_SECTIONS
from viewer.scene.style import Style
from viewer.scene.visibility.near_plane import depth_range

Area: TypeAlias = tuple[int, int, int, int]
"""Left, bottom, width and height in a framebuffer."""

BLOCK_BYTES = 4 * (16 + 16 + 4 * MAX_SECTIONS + 12)


class View:
    """View space has x right, y up and z forward. It counts in `unit`s from `anchor`, on the view's axis.

    Both follow the camera, so that float32 spends its digits on what is in the picture.
    """

    def __init__(self, scene: Scene, camera: Camera, size: Size, style: Style) -> None:
        self.camera, self.size, self.aspect = camera, size, size[0] / size[1]
        self.scale, self.bounds, self.up = style.scale, scene.bounds, scene.up
        self.grid = scene.bulk if style.grid else None
        """The box that the grid lies under, if there is one."""
        self.near, self.far = depth_range(scene, camera)
        self.perspective = camera.ortho_height is None
        self.anchor_depth = self.near if self.perspective else min(max(camera.distance, self.near), self.far)
        self.anchor = camera.eye + self.anchor_depth * camera.basis[2]
        self.unit = float(camera.height_at(self.anchor_depth))
        self._clip_from_plain = camera.clip_from_plain(size)
        self.jitter: Pixel = (0, 0)
        self.culls, self.point_size = scene.cull_backfaces, scene.point_size
        self.shows_backs = scene.show_backfaces or style.channel == "sides"
        self.background, self.marks = style.background, style.marks
        self.channel_defines = (
            () if style.channel == "material" else ("CHANNEL", f"SHOW_{style.channel.upper()}")
        )
        self.creases = style.creases and style.surface == "shaded"
        self.fills_caps = style.surface != "wireframe"
        normals = unit(np.reshape([section.normal for section in scene.sections], (-1, 3)))
        points = np.reshape([section.point for section in scene.sections], (-1, 3))
        kept = np.einsum("ij,ij->i", normals, points - self.anchor) / self.unit
        self.sections: Floats = np.column_stack([-normals @ camera.basis.T, kept])
        """Planes (k, 4) in view space, positive on the side that stays."""

    def shrunk(self, factor: float) -> "View":
        """The same view on fewer pixels."""
        view = copy(self)
        view.size, view.scale = (
            (ceil(self.size[0] / factor), ceil(self.size[1] / factor)),
            self.scale / factor,
        )
        return view

    def shifted(self, jitter: Pixel) -> "View":
        """The same view, a part of a pixel aside."""
        view = copy(self)
        view.jitter = jitter
        return view

    @property
    def eye(self) -> Floats:
        """Homogeneous, in view space. That of an orthographic view is a direction."""
        return np.array((0, 0, -self.anchor_depth / self.unit, 1) if self.perspective else (0, 0, -1, 0))

    @property
    def area(self) -> Area:
        return self.area_of(self.bounds)

    def area_of(self, box: Floats) -> Area:
        """The rectangle that what is in a box can touch, with its outlines."""
        if is_empty(box):
            return 0, 0, 1, 1
        seen = (corners_of(box) - self.anchor) @ self.camera.basis.T / self.unit
        clip = seen @ self.clip_from_view()[:, :3].T + self.clip_from_view()[:, 3]
        if clip[:, 3].min() <= 0:
            return 0, 0, *self.size
        pixels, margin = (clip[:, :2] / clip[:, 3:] + 1) / 2 * self.size, 2 + 6 * self.scale
        corners = np.clip([pixels.min(axis=0) - margin, pixels.max(axis=0) + margin], 0, self.size)
        (left, bottom), (right, top) = corners.astype(int).tolist()
        return left, bottom, max(right - left, 1), max(top - bottom, 1)

    def depth_lens(self) -> tuple[float, float]:
        """a and b, where a + b * depth is the step in the depth buffer that spans the width of a pixel."""
        pixel = self.unit / self.size[1]
        if not self.perspective:
            return pixel / (self.far - self.near), 0.0
        return pixel / self.near * self.far / (self.far - self.near), -pixel / self.near

    def clip_from_view(self) -> Floats:
        """At the anchor, w is 1."""
        near, far, anchor = np.array([self.near, self.far, self.anchor_depth]) / self.unit
        matrix = np.diag([2 / self.aspect, 2, 1, 1])
        if self.perspective:
            matrix[2, 2:] = (far + near) / (far - near) / anchor, -1
            matrix[3, 2] = 1 / anchor
        else:
            matrix[2, 2:] = 2 / (far - near), (2 * anchor - far - near) / (far - near)
        matrix = self._clip_from_plain @ matrix
        matrix[:2] += np.outer(np.divide(self.jitter, self.size) * 2, matrix[3])
        return matrix

    def view_from(self, origin: Floats, length: float) -> Floats:
        """The matrix for world coordinates that count in `length`s from `origin`."""
        matrix = np.eye(4)
        matrix[:3, :3] = self.camera.basis * (length / self.unit)
        matrix[:3, 3] = self.camera.basis @ (origin - self.anchor) / self.unit
        return matrix

    def block(self, origin: Floats, length: float) -> Floats:
        """The uniform block that view.glsl declares."""
        sections = np.tile([0.0, 0, 0, 1], (MAX_SECTIONS, 1))
        sections[: len(self.sections)] = self.sections
        width, height = self.size
        ink = PALETTES[self.background].palest_ink, 0, 0, 0
        matrices = self.view_from(origin, length).T, self.clip_from_view().T
        parts = *matrices, sections, self.eye, (2 / width, 2 / height, self.scale, height), ink
        return np.concatenate([np.ravel(part) for part in parts]).astype(np.float32)

    def sees(self, centres: Floats, radii: Floats, origin: Floats, length: float) -> Bools:
        """Which spheres, with centres (3, n), reach into the picture and are not wholly cut away."""
        clip = self.clip_from_view()
        wider = clip[3] * (1 + 16 * self.scale / min(self.size))  # points spill over their bounds
        planes = np.vstack([wider + clip[:2], wider - clip[:2], clip[3] + clip[2], self.sections])
        planes = planes @ self.view_from(origin, length)
        planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
        inside = along(planes[:, :3], centres)
        inside += (planes[:, 3:] + 1e-5 * np.abs(planes[:, 3:])).astype(np.float32)
        return inside.min(axis=0) >= -1.001 * radii

    def narrow_to(self, centres: Floats, radii: Floats, origin: Floats, length: float) -> None:
        """Spend an orthographic view's depth buffer on those spheres alone that are in the picture."""
        seen = self.sees(centres, radii, origin, length)
        if seen.any():
            depths = along(self.camera.basis[2], centres[:, seen]).astype(np.float64)
            reach = 1.01 * radii[seen] + 1e-5 * np.abs(depths) + self.unit / length
            start = self.camera.basis[2] @ (origin - self.camera.eye)
            self.near = max(self.near, start + (depths - reach).min() * length)
            self.far = min(self.far, start + (depths + reach).max() * length)

    def pixels_per_length(self, centres: Floats, origin: Floats, length: float) -> Floats:
        """How many pixels one `length` covers at each of `centres` (3, n)."""
        w = (self.clip_from_view()[3] @ self.view_from(origin, length)).astype(np.float32)
        return np.float32(self.size[1] * length / self.unit) / np.maximum(along(w[:3], centres) + w[3], 1)


def along(directions: Floats, points: Floats) -> Floats:
    """Dot products with points (3, n). A matrix product would leave threads spinning beside Mesa's."""
    return np.einsum("...i,in->...n", directions.astype(np.float32), points)
