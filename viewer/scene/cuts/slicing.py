"""The segments in which a plane crosses the surfaces of objects."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.runs import groups_of
from viewer.kernels.memory import address_of
from viewer.kernels.sections.slicing import slice_triangles
from viewer.scene.cuts.outlines import NO_SEGMENTS, PlaneSegments
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.integrals import triangle_record
from viewer.scene.solids.joining import joined_solids
from viewer.scene.solids.solid import solid_of

_SPHERE_SIDES, _FEWEST_SIDES, _ALL_SPHERE_SIDES = 2048, 64, 65_536
"""Of the polygon for a sphere's cut: usually, at least, and shared among many spheres."""
_shown_parts = WeakKeyDictionary[Scene, dict[int, tuple[Mesh, Bools, Mesh]]]()


class Slices(NamedTuple):
    """Regions are rows of the objects that were given."""

    closed: PlaneSegments
    open: PlaneSegments
    tolerances: Floats
    """Each object's `Solid.tolerance`, in its own coordinates."""
    may_overlap: Bools


def slices_of(scene: Scene, objects: Ints, placements: Floats, rounding: Floats) -> Slices:
    """Where z = 0 crosses each object under its placement. What is within `rounding` above it stays."""
    radii, tolerances, may_overlap = (
        np.zeros(len(objects)),
        np.zeros(len(objects)),
        np.zeros(len(objects), bool),
    )

    def sliced(mesh: Mesh, rows: Ints) -> tuple[PlaneSegments, PlaneSegments]:
        solid = solid_of(mesh)
        tolerances[rows] = np.maximum(tolerances[rows], solid.tolerance)
        may_overlap[rows] |= not solid.is_single_shell
        placed = rows, placements[rows], rounding[rows]
        return _slice(mesh, solid.triangles, *placed), _slice(mesh, solid.open_triangles, *placed)

    # Instances of a shape are sliced in one call, but an object with hidden faces has a shape of its own.
    keys, found = np.where(np.isin(objects, scene.partly_hidden), -1 - objects, scene.shape_ids[objects]), []
    for key, rows in groups_of(keys):
        shape = scene.shapes[scene.shape_ids[objects[rows[0]]]]
        if not isinstance(shape, Mesh):
            radii[rows] = shape.radius
        elif len(shape.triangles):
            found.append(sliced(_shown_part(scene, -1 - key, shape) if key < 0 else shape, rows))
    closed, opened = [each[0] for each in found], PlaneSegments.joined([each[1] for each in found])
    if radii.any():
        closed.append(_slice_spheres(np.flatnonzero(radii), radii, placements))

    for pieces, mesh in joined_solids(scene, _whole_objects(scene)) if len(opened.ends) else ():
        if len(rows := np.flatnonzero(np.isin(objects, pieces))):
            may_overlap[rows[0]] = True
            loops, curves = sliced(mesh, rows[:1])
            others = ~np.isin(opened.regions, rows)
            opened = PlaneSegments.joined(
                [PlaneSegments(opened.ends[others], opened.regions[others]), curves]
            )
            closed.append(loops)
    return Slices(PlaneSegments.joined(closed), opened, tolerances, may_overlap)


def _slice(mesh: Mesh, triangles: Ints, rows: Ints, placements: Floats, rounding: Floats) -> PlaneSegments:
    if not len(triangles):
        return NO_SEGMENTS
    record = triangle_record(mesh.vertices, triangles)
    ends, owners = slice_triangles(address_of(record), len(mesh.vertices), placements, rounding)
    return PlaneSegments(ends.reshape(-1, 2, 2), rows[owners])


def _whole_objects(scene: Scene) -> Ints:
    partly = [number for number in scene.partly_hidden if scene.hidden_elements(number) is not None]
    return np.setdiff1d(np.flatnonzero(scene.shown & (scene.shape_ids >= 0)), np.array(partly, np.int64))


def _shown_part(scene: Scene, number: int, mesh: Mesh) -> Mesh:
    hidden, known = scene.hidden_elements(number), _shown_parts.setdefault(scene, {})
    if hidden is None:
        known.pop(number, None)
        return mesh
    if number not in known or known[number][0] is not mesh or known[number][1] is not hidden:
        shown = mesh.triangles[~hidden[: len(mesh.triangles)]]
        known[number] = mesh, hidden, Mesh(mesh.vertices, shown, copy=False)
    return known[number][2]


def _slice_spheres(rows: Ints, radii: Floats, placements: Floats) -> PlaneSegments:
    """Polygons whose corners lie on the true ellipses."""
    linear, centres = placements[rows, :3, :3] * radii[rows, None, None], placements[rows, :3, 3]
    reach = np.linalg.norm(linear[:, 2], axis=1)
    crossed = np.abs(centres[:, 2]) < reach
    rows, linear, centres, reach = rows[crossed], linear[crossed], centres[crossed], reach[crossed]
    # On the unit sphere the plane has this normal and this offset.
    normals, offsets = linear[:, 2] / reach[:, None], -centres[:, 2] / reach
    across = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    across *= (np.sqrt(1 - offsets**2) / np.linalg.norm(across, axis=1))[:, None]
    sides = 4 * (np.clip(_ALL_SPHERE_SIDES // max(len(rows), 1), _FEWEST_SIDES, _SPHERE_SIDES) // 4)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    circles = (normals * offsets[:, None])[:, None] + np.cos(angles) * across[:, None]
    circles += np.sin(angles) * np.cross(normals, across)[:, None]
    corners = circles @ linear[:, :2].transpose(0, 2, 1) + centres[:, None, :2]
    ends = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2)
    return PlaneSegments(ends.reshape(-1, 2, 2), rows.repeat(sides))
