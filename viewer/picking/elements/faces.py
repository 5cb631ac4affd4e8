"""The file's polygons, from the triangles that they were split into."""

from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.geometry.runs import ranges, starts_of
from viewer.scene.events import ShapeEvent
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.topology import Topology

_first_rows: WeakKeyDictionary[Topology, Ints] = WeakKeyDictionary()
_scene_faces: WeakKeyDictionary[Scene, "SceneFaces"] = WeakKeyDictionary()


def face_triangles(mesh: Mesh, triangle: int) -> Ints:
    """The rows of all triangles of the polygon that `triangle` belongs to."""
    if not has_polygons(mesh):
        return np.array([triangle])
    return polygon_rows(mesh, polygons_of(mesh, np.array([triangle])))[0]


def has_polygons(mesh: Mesh) -> bool:
    """Whether any of its faces was split into several triangles."""
    return mesh.triangle_labels.faces is not None and len(first_rows(mesh)) <= len(mesh.triangles)


def first_rows(mesh: Mesh) -> Ints:
    """The row at which each polygon starts, and then the number of rows. The mesh must label its faces."""
    if (topology := mesh.topology) not in _first_rows:
        starts = topology.triangle_labels.face_starts(len(topology.triangles))
        _first_rows[topology] = np.flatnonzero(np.append(starts, True))
    return _first_rows[topology]


class SceneFaces:
    """The polygons of all shapes in one table, so that a selection over thousands needs no loop."""

    def __init__(self, scene: Scene) -> None:
        self._revision, self._topologies = scene.journal.revision, [*map(_topology, scene.shapes)]
        meshes = {
            at: shape
            for at, shape in enumerate(scene.shapes)
            if isinstance(shape, Mesh) and has_polygons(shape)
        }
        counts = np.zeros(len(scene.shapes), np.int64)
        counts[list(meshes)] = [len(mesh.triangles) for mesh in meshes.values()]
        self.offsets: Ints = np.where(counts > 0, starts_of(counts), -1)
        """For each shape, where its triangles start in the tables; -1 if each is a polygon of its own."""
        places = (first_rows(mesh)[:-1] + self.offsets[at] for at, mesh in meshes.items())
        firsts = np.concatenate([*places, [counts.sum()]])
        sizes = np.diff(firsts).astype(np.int32)
        self.sizes: Ints = np.repeat(sizes, sizes)
        """For each triangle, how many its polygon has."""
        self.places: Ints = ranges(np.zeros_like(sizes), sizes).astype(np.int32)
        """For each triangle, how many of its polygon come before it."""

    def holds_for(self, scene: Scene) -> bool:
        """It outlasts every change but that of a topology."""
        changed, self._revision = (
            scene.journal.changed_since(self._revision, ShapeEvent),
            scene.journal.revision,
        )
        if len(scene.shapes) != len(self._topologies):
            return False
        slots = range(len(scene.shapes)) if changed is None else set(scene.shape_ids[changed].tolist()) - {-1}
        return all(_topology(scene.shapes[slot]) is self._topologies[slot] for slot in slots)


def _topology(shape: Shape) -> Topology | None:
    return shape.topology if isinstance(shape, Mesh) else None


def scene_faces(scene: Scene) -> SceneFaces:
    if scene not in _scene_faces or not _scene_faces[scene].holds_for(scene):
        _scene_faces[scene] = SceneFaces(scene)
    return _scene_faces[scene]


def polygon_sizes(scene: Scene, objects: Ints, triangles: Ints) -> Ints:
    """How many triangles the polygon of each has."""
    faces = scene_faces(scene)
    offsets, sizes = faces.offsets[scene.shape_ids[objects]], np.ones(len(objects), np.int32)
    grouped = np.flatnonzero(offsets >= 0)
    sizes[grouped] = faces.sizes[offsets[grouped] + triangles[grouped]]
    return sizes


def polygon_keys(scene: Scene, keys: Ints) -> tuple[Ints, Ints]:
    """For a face selection's keys: the key of each touched polygon's first triangle, and how many it has."""
    faces = scene_faces(scene)
    if not len(faces.sizes):
        return keys, np.broadcast_to(1, len(keys))
    offsets = faces.offsets[scene.shape_ids][keys >> 32]
    grouped = offsets >= 0
    rows = (offsets + (keys & 0xFFFFFFFF)) * grouped
    firsts = keys - faces.places[rows] * grouped
    fresh = np.flatnonzero(np.diff(firsts, prepend=-1))
    return firsts[fresh], np.where(grouped[fresh], faces.sizes[rows[fresh]], 1)


def polygons_of(mesh: Mesh, triangles: Ints) -> Ints:
    """Each triangle's polygon, counted within the mesh."""
    return np.searchsorted(first_rows(mesh), triangles, side="right") - 1


def polygon_rows(mesh: Mesh, polygons: Ints) -> tuple[Ints, Ints]:
    """The triangle rows of `polygons` end to end, and each row's place in `polygons`."""
    firsts = first_rows(mesh)[polygons]
    counts = first_rows(mesh)[polygons + 1] - firsts
    return ranges(firsts, counts), np.repeat(np.arange(len(polygons)), counts)
