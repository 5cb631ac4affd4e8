"""The ground grid: under the model, square to the scene's up, with lines at round coordinates."""

import math

import numpy as np

from viewer.drawing.gpu.programs import Programs
from viewer.drawing.gpu.render_target import OVER
from viewer.drawing.passes.palette import PALETTES
from viewer.drawing.view import View
from viewer.geometry.arrays import Floats, unit
from viewer.geometry.bounds import corners_of, diagonal_of, is_empty
from viewer.scene.camera import front_of


def draw_grid(programs: Programs, view: View, box: Floats) -> None:
    """It goes behind everything, so that it never hides what a click would find."""
    camera, up, front = view.camera, unit(view.up), front_of(view.up)
    axes = np.array([np.cross(up, front), front])
    span = float(camera.height_at(camera.distance))
    bounds = np.outer([0, 0], up) if is_empty(box) else box
    floor, middle = (corners_of(bounds) @ up).min(), axes @ bounds.mean(axis=0)
    radius = 1.1 * diagonal_of(bounds) or span
    # From close by, the grid shrinks around the target and gets finer.
    span = max(span, abs(camera.target @ up - floor))
    if radius > 4 * span:
        middle += (axes @ camera.target - middle) * (1 - 4 * span / radius)
        radius = 4 * span
    power = math.log10(radius / 5)
    step = 10.0 ** math.floor(power)

    view_from_ground = view.view_from(middle @ axes + floor * up, radius)
    view_from_ground[:3, :3] = view_from_ground[:3, :3] @ np.array([*axes, up]).T
    clip_from_ground = view.clip_from_view() @ view_from_ground
    clip_from_ground[2] = 0  # near and far fit the model, not the ground
    programs.full_screen_pass(
        "grid",
        OVER,
        "grid",
        clip_from_ground=tuple(clip_from_ground.T.ravel() / np.abs(clip_from_ground).max()),
        first_cell=tuple(middle / step % 10),
        cells=radius / step,
        width=max(view.scale, 1.0),
        ink=PALETTES[view.background].grid,
        fine_strength=0.7 - 0.4 * (power % 1),
    )
