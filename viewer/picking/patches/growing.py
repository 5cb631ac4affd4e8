"""Growing and shrinking a selection of faces or vertices, a ring of faces at a time."""

import numpy as np

from viewer.geometry.arrays import Bools
from viewer.picking.elements.faces import first_rows, has_polygons
from viewer.picking.elements.selections import by_object, shown_elements, shown_vertices
from viewer.picking.patches import clouds
from viewer.scene.connectivity.adjacency import adjacency_of
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh


def grow(scene: Scene, selection: Selection, steps: int = 1) -> Selection:
    """Adds the faces that touch it, or the vertices that share a face with it. Nothing hidden is added."""
    return _stepped(scene, selection, steps, inverted=False)


def shrink(scene: Scene, selection: Selection, steps: int = 1) -> Selection:
    """Takes away what touches a shown part that is not selected."""
    return _stepped(scene, selection, steps, inverted=True)


def _stepped(scene: Scene, selection: Selection, steps: int, inverted: bool) -> Selection:
    """Shrinking is growing what is not selected."""
    if steps < 0:
        raise ValueError(f"steps must not be negative, but is {steps}")
    if selection.mode == "object":
        return selection
    keys, is_faces = [selection.keys[:0]], selection.mode == "face"
    for number, mesh, rows in by_object(scene, selection):
        shown = shown_elements(scene, number, "triangle") if is_faces else shown_vertices(scene, number)
        chosen = np.zeros(len(shown), bool)
        chosen[rows] = True
        spreading = shown & ~chosen if inverted else chosen
        for _ in range(steps):
            spreading = spreading | shown & (_touching_faces if is_faces else _near_vertices)(mesh, spreading)
        chosen = chosen & ~spreading if inverted else spreading
        keys.append(number << 32 | np.flatnonzero(_whole_polygons(mesh, chosen) if is_faces else chosen))
    return Selection(selection.mode, np.concatenate(keys))


def _whole_polygons(mesh: Mesh, triangles: Bools) -> Bools:
    if not has_polygons(mesh):
        return triangles
    firsts = first_rows(mesh)
    return np.repeat(np.logical_or.reduceat(triangles, firsts[:-1]), np.diff(firsts))


def _faces_at(mesh: Mesh, welded_vertices: Bools) -> Bools:
    first, second, third = welded_vertices[adjacency_of(mesh).triangles].T
    return _whole_polygons(mesh, first | second | third)


def _corners_of(mesh: Mesh, triangles: Bools) -> Bools:
    """A mask of welded vertices. Its last entry takes the corners that are not finite, and stays False."""
    corners = np.zeros(len(mesh.vertices) + 1, bool)
    corners[adjacency_of(mesh).triangles[triangles]] = True
    corners[-1] = False
    return corners


def _touching_faces(mesh: Mesh, triangles: Bools) -> Bools:
    return _faces_at(mesh, _corners_of(mesh, triangles))


def _near_vertices(mesh: Mesh, vertices: Bools) -> Bools:
    near = vertices.copy()
    if len(mesh.triangles):
        welded, seeds = adjacency_of(mesh).welded, np.zeros(len(vertices) + 1, bool)
        seeds[welded[vertices]] = True
        near |= _corners_of(mesh, _faces_at(mesh, seeds))[welded]
    near[mesh.lines[vertices[mesh.lines].any(axis=1)]] = True
    if len(mesh.points):
        near[mesh.points[clouds.with_neighbours(mesh, vertices[mesh.points])]] = True
    return near
