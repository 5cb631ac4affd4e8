"""What the wheel moves towards, so that it neither stalls in a bore nor stops at a wall."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs

from viewer.editor.input import navigation
from viewer.editor.state.viewport import Viewport
from viewer.editor.state.workspace import Workspace
from viewer.geometry.arrays import Floats, Pixel
from viewer.geometry.bounds import diagonal_of
from viewer.geometry.transforms import transform_points
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_AROUND = np.column_stack([np.cos(np.arange(8) * np.pi / 4 + 0.2), np.sin(np.arange(8) * np.pi / 4 + 0.2)])
_RINGS = 0.02, 0.08, 0.2, 0.45
"""Their radii about the cursor, in heights of the picture."""
_OPEN_SPACE = 0.1
"""Of the scene's size. With nothing in sight, the steps shrink no further than towards a point this deep."""
_BARE_WALL = 1e-2, 1e-4
"""The depth at which the eye passes through a wall that shows no detail: of its triangle's size, or of its
object's, whichever is more."""
_ANY_WALL = 1e-5, 1e-6
"""Likewise for any surface. Closer than this, float32 no longer draws it where it is picked."""
_THIN = 0.05
"""Of its object's size. One step takes the eye through both sides of such a wall."""


def point_near(workspace: Workspace, viewport: Viewport, pixel: Pixel) -> Floats:
    """A point under a pixel: on the surface there, or as deep as the nearest beside it, or as the target."""
    return _point_at(viewport, pixel, _hit_near(workspace, viewport, pixel))


def zoomed_at(workspace: Workspace, viewport: Viewport, pixel: Pixel, steps: float) -> Camera:
    camera, scene, hit = viewport.camera, workspace.scene, _hit_near(workspace, viewport, pixel)
    point = _point_at(viewport, pixel, hit)
    closer = navigation.zoomed(camera, point, steps, scene.bulk)
    if camera.ortho_height or steps <= 0:
        return closer
    if hit is None:
        return _aimed(closer, max(closer.distance, min(camera.distance, _open_depth(scene, camera))))
    bare, least = (_passing_depth(scene, hit, shares) for shares in (_BARE_WALL, _ANY_WALL))
    if (
        closer is camera
        or closer.distance < least
        or (closer.distance < bare and _is_bare(workspace, viewport, pixel, hit))
    ):
        return _beyond(workspace, viewport, pixel, hit, point)
    return closer


def _hit_near(workspace: Workspace, viewport: Viewport, pixel: Pixel) -> Hit | None:
    if (hit := workspace.pick(viewport, pixel)) or viewport.camera.ortho_height:
        return hit
    for radius in _RINGS:
        if hits := [each for each in _ring(workspace, viewport, pixel, radius) if each]:
            # The farthest is the end of a bore, and the nearest only its side.
            return max(hits, key=lambda each: each.distance)
    return None


def _ring(workspace: Workspace, viewport: Viewport, pixel: Pixel, radius: float) -> Iterator[Hit | None]:
    pixels = np.clip(pixel + radius * viewport.size[1] * _AROUND, 0, np.subtract(viewport.size, 1))
    return (workspace.pick(viewport, (x, y)) for x, y in pixels.tolist())


def _point_at(viewport: Viewport, pixel: Pixel, hit: Hit | None) -> Floats:
    camera = viewport.camera
    origin, direction = camera.rays(pixel, viewport.size)
    depth = np.subtract(hit.point, camera.eye) @ camera.basis[2] if hit else camera.distance
    return origin + depth * direction


def _passing_depth(scene: Scene, hit: Hit, shares: tuple[float, float]) -> float:
    shape, size = scene.shape_of(hit.object_id), diagonal_of(scene.boxes[hit.object_id])
    extent = size if hit.kind in ("sphere", "cap") else 0.0
    if isinstance(shape, Mesh) and hit.triangle is not None:
        corners = shape.vertices[shape.triangles[hit.triangle]]
        extent = float(
            np.ptp(transform_points(scene.world_from_object[hit.object_id], corners), axis=0).max()
        )
    return max(shares[0] * extent, shares[1] * size)


def _is_bare(workspace: Workspace, viewport: Viewport, pixel: Pixel, hit: Hit) -> bool:
    """Whether one plane fills the view about the cursor, with no edge or other part to look at."""
    if hit.kind in ("point", "line"):
        return True
    for other in (each for radius in _RINGS[1::2] for each in _ring(workspace, viewport, pixel, radius)):
        if other is None or (other.object_id, other.kind) != (hit.object_id, hit.kind):
            return False
        offset = np.subtract(other.point, hit.point)
        if abs(offset @ hit.normal) > 0.05 * np.linalg.norm(offset):
            return False
    return True


def _beyond(workspace: Workspace, viewport: Viewport, pixel: Pixel, wall: Hit, point: Floats) -> Camera:
    """From behind a wall, and behind its other side if it is thin, aimed at what comes next."""
    camera, scene = viewport.camera, workspace.scene
    step = (point - camera.eye) / 2
    behind = structs.replace(viewport, camera=navigation.shifted(camera, 3 * step))
    back = workspace.pick(behind, pixel)
    is_other_side = back and wall.front and back.front is False and back.object_id == wall.object_id
    if back and is_other_side and back.distance < _THIN * diagonal_of(scene.boxes[wall.object_id]):
        behind.camera = navigation.shifted(camera, back.point + step - camera.eye)
    if hit := _hit_near(workspace, behind, pixel):
        return _aimed(behind.camera, float(np.subtract(hit.point, behind.camera.eye) @ camera.basis[2]))
    return _aimed(behind.camera, _open_depth(scene, camera))


def _open_depth(scene: Scene, camera: Camera) -> float:
    return _OPEN_SPACE * diagonal_of(scene.bulk) or camera.distance


def _aimed(camera: Camera, depth: float) -> Camera:
    return replace(camera, target=camera.eye + depth * camera.basis[2])
