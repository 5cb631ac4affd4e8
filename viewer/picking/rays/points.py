"""A click on a cloud, a point or a line."""

from typing import TYPE_CHECKING

from viewer.geometry.arrays import Pixel, Size
from viewer.picking.hits.hit import Hit
from viewer.picking.snapping.points_and_lines import nearest_point_or_line
from viewer.scene.camera import Camera
from viewer.scene.visibility.splats import is_cloud

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


def point_or_line_at(
    picker: "Picker", camera: Camera, pixel: Pixel, size: Size, surface: Hit | None
) -> Hit | None:
    """A cloud counts as a surface where it is drawn. Beside its splats, its points count as any others do."""
    with picker.reading() as accelerator:
        has_clouds, has_nothing_else = accelerator.shapes.has_clouds, accelerator.shapes.has_only_cloud_points
    drawn = picker.pick_many(camera, size, [pixel])[0] if has_clouds else None
    if drawn is None or drawn.kind != "point":
        return nearest_point_or_line(picker, camera, pixel, size, surface)
    near = None if has_nothing_else else nearest_point_or_line(picker, camera, pixel, size, drawn)
    if near is None or (near.kind == "point" and is_cloud(picker.scene.shape_of(near.object_id))):
        return drawn
    return near


def prepare_points(picker: "Picker") -> None:
    """Build the BVHs and load the kernels of both searches."""
    size = (1, 1)
    camera = picker.scene.opening_camera(size)
    picker.pick_many(camera, size)
    nearest_point_or_line(picker, camera, (0, 0), size)
