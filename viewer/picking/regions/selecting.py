"""Box and lasso selection of objects, faces and vertices."""

from typing import TYPE_CHECKING, get_args

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Bools, Floats, Size, unit
from viewer.geometry.bounds import corners_of, is_empty
from viewer.picking.elements.faces import scene_faces
from viewer.picking.elements.selections import whole_faces
from viewer.picking.frustum.pick_frustum import PickFrustum
from viewer.picking.rays.clouds import hidden_by_clouds
from viewer.picking.regions.query import RegionQuery
from viewer.scene.annotations.anchoring import ROUNDING
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_TRIM_PIXELS = 1e-6
"""Cut off the outline's box, so that the outline crosses every face that covers it."""
_ANY_SIZE = (1000, 1000)
_ON_SURFACE = 1e-4
"""How far under a surface a landmark may lie and still show, as a share of the picture's height."""


def select_region(
    picker: "Picker",
    camera: Camera,
    size: Size,
    outline: ArrayLike,
    mode: SelectionMode = "object",
    through: bool = False,
) -> Selection:
    """All that has a part within `outline` (k, 2): a part that shows or, with `through`, any that is drawn.

    Two pixels are the opposite corners of a box.
    """
    pixels = np.array(outline, np.float64)
    if pixels.size and (pixels.shape[1:] != (2,) or not np.isfinite(pixels).all()):
        raise ValueError("outline must be finite pixels, of shape (k, 2)")
    if mode not in get_args(SelectionMode):
        raise ValueError(f"mode must be one of {get_args(SelectionMode)}, not {mode!r}")
    if len(pixels) < 2 or is_empty(picker.scene.bounds):
        return Selection(mode)
    if len(pixels) == 2:
        pixels = np.column_stack([pixels[[0, 1, 1, 0], 0], pixels[[0, 0, 1, 1], 1]])
    low, high = _occupied(picker.scene, camera, size)
    low = np.maximum(low, pixels.min(axis=0) + _TRIM_PIXELS)
    high = np.minimum(high, pixels.max(axis=0) - _TRIM_PIXELS)
    if not (low < high).all():
        return Selection(mode)
    pick_frustum = PickFrustum(picker, camera, size, low, high, outline=pixels)
    with picker.reading() as accelerator:
        selection = RegionQuery(accelerator, pick_frustum, mode, bool(through)).run()
    return whole_faces(picker.scene, selection) if mode == "face" else selection


def visible_points(picker: "Picker", camera: Camera, points: ArrayLike) -> Bools:
    """Whether each of `points` (n, 3) is before the camera, not cut away and behind no surface or cloud."""
    scene, places = picker.scene, np.asarray(points, np.float64).reshape(-1, 3)
    pixels, depths = camera.project(places, _ANY_SIZE)
    margin = _ON_SURFACE * np.abs(camera.height_at(depths)) + ROUNDING * np.abs(places).max(axis=1, initial=0)
    visible = np.isfinite(pixels).all(axis=1) & ((depths > 0) | (camera.ortho_height is not None))
    for section in scene.sections:
        visible &= (places - section.point) @ unit(section.normal) <= margin
    at = np.flatnonzero(visible)
    visible[at] = picker.pick_many(camera, _ANY_SIZE, pixels[at], clouds=False).depth >= (depths - margin)[at]
    at = np.flatnonzero(visible)
    visible[at] = ~hidden_by_clouds(picker, camera, _ANY_SIZE, pixels[at], depths[at])
    return visible


def prepare(picker: "Picker") -> None:
    """Build and compile all that snapping, regions and picks of points and lines need. Safe in a thread."""
    with picker.reading() as accelerator:
        for kind in ELEMENT_KINDS:
            accelerator.shapes.elements(kind)
    scene_faces(picker.scene)
    # A cut-out triangle under a small box, and then one behind it, run every kernel.
    sample = Scene()
    sample.add(Mesh(np.eye(3), [(0, 1, 2)], materials=(Material(alpha_mode="mask"),)))
    select_region(type(picker)(sample), Camera(), (8, 8), [(0, 0), (7, 7)], "vertex", through=True)
    sample.add(Mesh(np.eye(3) / 2 + (0.1, 0.1, -0.5), [(0, 1, 2)]))
    select_region(type(picker)(sample), Camera(), (64, 64), [(0, 0), (63, 63)], "face")


def _occupied(scene: Scene, camera: Camera, size: Size) -> tuple[Floats, Floats]:
    """The corners of the part of the picture where the scene can be."""
    low, high = np.full(2, -0.5), np.subtract(size, 0.5)
    pixels, depths = camera.project(corners_of(scene.bounds), size)
    if camera.ortho_height is None and depths.min() <= 0:
        return low, high
    return np.maximum(low, pixels.min(axis=0) - 2), np.minimum(high, pixels.max(axis=0) + 2)
