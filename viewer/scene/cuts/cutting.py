"""A scene's cut by one of its planes."""

import numpy as np

from viewer.geometry.arrays import Floats, Ints, read_only, unit
from viewer.geometry.transforms import look_basis
from viewer.scene.cuts.cells import slice_cells
from viewer.scene.cuts.cut import Cut
from viewer.scene.cuts.filling import filled
from viewer.scene.cuts.outlines import PlaneSegments, Polylines, polylines_of
from viewer.scene.cuts.slicing import slices_of
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_IN_PLANE = 2.0**-51
"""Of the coordinates. Rays keep a little more than this above a plane, so no solid is left open."""
_ROUNDING = 2.0**-46
"""Of the coordinates: how far a computed point of an outline may be from its true place."""
_PARALLEL = 1e-12


def cut_by(scene: Scene, index: int) -> Cut:
    section = scene.sections[index]
    world_from_plane = np.eye(4)
    right, up, _ = look_basis(np.negative(section.normal), scene.up)
    world_from_plane[:3] = np.column_stack([right, up, unit(section.normal), section.point])
    half_planes = _other_planes(scene, index, world_from_plane)

    objects, sizes = _crossed_objects(scene, world_from_plane)
    placements = scene.world_from_object[objects]
    placements[:, :3, 3] -= section.point
    placements[:, :3] = world_from_plane[:3, :3].T @ placements[:, :3]
    slices = slices_of(scene, objects, placements, _IN_PLANE * sizes)
    scales = np.linalg.norm(placements[:, :3, :3], axis=1).max(axis=1)
    loose = np.maximum(slices.tolerances * scales, _ROUNDING * sizes)

    caps = filled(slices.closed, np.where(slices.may_overlap, loose, _ROUNDING * sizes), half_planes)
    lines = polylines_of(PlaneSegments.joined([caps.border, slices.open.clipped(half_planes)]), loose / 2)

    volumes = _volume_meshes(scene, objects, placements)
    plain = ~np.isin(caps.regions, list(volumes))
    parts = [(caps.points, caps.triangles[plain], caps.regions[plain], np.full(plain.sum(), -1))]
    for row, mesh in volumes.items():
        hidden, start = scene.hidden_elements(objects[row]), sum(len(part[0]) for part in parts)
        corners, cells = slice_cells(mesh, hidden, placements[row], _IN_PLANE * sizes[row], half_planes)
        rows = start + np.arange(3 * len(cells)).reshape(-1, 3)
        parts.append((corners.reshape(-1, 2), rows, np.full(len(cells), row), cells))
    points, triangles, regions, tetrahedra = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(regions, kind="stable")
    return Cut(
        section,
        read_only(world_from_plane),
        read_only(points),
        read_only(triangles[order].astype(np.int32)),
        read_only(objects[regions[order]]),
        read_only(tetrahedra[order]),
        Polylines(lines.points, lines.sizes, objects[lines.regions]),
        {int(objects[row]): (mesh, np.linalg.inv(placements[row])) for row, mesh in volumes.items()},
    )


def _crossed_objects(scene: Scene, world_from_plane: Floats) -> tuple[Ints, Floats]:
    """The shown objects whose boxes the plane meets, and the size of the coordinates that place each."""
    normal, point, boxes = world_from_plane[:3, 2], world_from_plane[:3, 3], scene.boxes
    heights = ((boxes[:, 0] + boxes[:, 1]) / 2 - point) @ normal
    reaches = (boxes[:, 1] - boxes[:, 0]) / 2 @ np.abs(normal)
    margin = _ROUNDING * (np.abs(np.nan_to_num(scene.bounds)).sum() + np.abs(point).sum())
    objects = np.flatnonzero(np.abs(heights) <= reaches + margin)
    return objects, np.abs(boxes[objects]).max(axis=1).sum(axis=1) + np.abs(point).sum()


def _other_planes(scene: Scene, index: int, world_from_plane: Floats) -> Floats:
    """Rows (a, b, c) of the half-planes a x + b y + c <= 0 that the other sections keep of this one."""
    rows, origin = [], world_from_plane[:3, 3]
    for number, other in enumerate(scene.sections):
        normal = unit(other.normal)
        a, b, along = normal @ world_from_plane[:3, :3]
        height = normal @ (origin - other.point)
        rounding = _ROUNDING * (np.abs(origin).sum() + np.abs(other.point).sum())
        # Of two sections in one plane, the first has the cut.
        is_repeated = abs(height) <= rounding and along > 0 and number < index and other.cap
        if np.hypot(a, b) > _PARALLEL:
            rows.append([a, b, height])
        elif height > rounding or is_repeated:
            rows.append([0, 0, 1])
    return np.array(rows, np.float64).reshape(-1, 3)


def _volume_meshes(scene: Scene, objects: Ints, placements: Floats) -> dict[int, Mesh]:
    """By row of `objects`. One that its transform flattens has no inside."""
    slots = scene.shape_ids[objects]
    shapes = {slot: scene.shapes[slot] for slot in np.unique(slots).tolist()}
    meshes = {
        slot: each for slot, each in shapes.items() if isinstance(each, Mesh) and each.cells is not None
    }
    rows = np.flatnonzero(np.isin(slots, list(meshes)))
    return {row: meshes[slots[row]] for row in rows[np.linalg.det(placements[rows]) != 0].tolist()}
