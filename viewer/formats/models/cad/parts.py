"""The mesher's result into a scene in the file's own unit, with the file's names and faces."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewer.formats.common.units import unit_name
from viewer.formats.models.assembly.hierarchy import check_placed, expand
from viewer.formats.models.cad.mesher import Tessellation
from viewer.formats.models.cad.surfaces import ExactSurfaces
from viewer.formats.models.gltf.meshes import RestPose
from viewer.formats.models.gltf.nodes import NodeTree
from viewer.geometry.arrays import Floats, read_only
from viewer.geometry.transforms import IDENTITY
from viewer.progress import report
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.cad_faces import CadFaces
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import Labels

# Serial numbers, and what Open CASCADE calls a shape that has no name.
NO_NAME = re.compile(
    r"(NAUO)?\d*|=>.*|(COMP)?SOLID|COMPOUND|ASSEMBLY|SHELL|FACE|WIRE|EDGE|VERTEX"
    r"|Open CASCADE STEP translator.*"
)


class Lengths(NamedTuple):
    metres: float
    """In the file's unit."""
    per_unit: float
    """The file's unit, in the mesher's."""
    coordinates: Floats
    """Every value that stands in the file for a coordinate, sorted."""

    def restored(self, meshed: Floats) -> Floats:
        """In the file's unit. A length that is a rounded coordinate of the file gets its digits back."""
        values, known = meshed.astype(np.float64) / self.per_unit, self.coordinates
        if len(known) == 0:
            return values
        above = np.searchsorted(known, values)
        low, high = known.take(above - 1, mode="clip"), known.take(above, mode="clip")
        nearest = np.where(values - low < high - values, low, high)
        rounding = np.abs(values) * 2 * np.finfo(np.float32).eps + np.abs(values).max(initial=0) * 1e-14
        return np.where(np.abs(nearest - values) <= rounding, nearest, values)


def scene_of(meshed: Tessellation, surfaces: ExactSurfaces, lengths: Lengths, stem: str) -> Scene:
    nodes = NodeTree(meshed.document)
    converted: dict[Mesh | None, Mesh | None] = {None: None}
    shapes: list[Mesh | None] = []
    names: list[str] = []
    for node in nodes.records:
        shape, choices = None, [node.name]
        if node.mesh is not None:
            if (source := meshed.meshes.get(node.mesh, RestPose())) and source not in converted:
                converted[source] = _part(source, node.mesh, meshed, surfaces, lengths)
            shape, choices = converted[source], [node.name, meshed.document.meshes[node.mesh].name]
        shapes.append(shape)
        names.append(next((name for name in choices if name and not NO_NAME.fullmatch(name)), ""))
    children = [list(below) for below in nodes.children]
    roots = nodes.roots()
    for root in roots:
        names[root] = names[root] or stem
    for node in expand(children, roots, names)[0].tolist():
        _name_bodies(node, children, names, shapes, nodes.transforms)
    order, parents = expand(children, roots, names)
    transforms = nodes.transforms[order]
    transforms[:, :3, 3] = lengths.restored(transforms[:, :3, 3])
    scene = Scene()
    scene.up, scene.unit = Z_UP, unit_name(lengths.metres)
    placed = order.tolist()
    scene.add_many([shapes[n] for n in placed], [names[n] for n in placed], transforms, parents=parents)
    if not scene.shapes:
        raise ValueError("it holds no surface that can be shown")
    check_placed(scene)
    return scene


def note_lost_faces(scene: Scene, count: int) -> None:
    """`count` is how many faces the file holds."""
    meshes = [shape for shape in scene.shapes if isinstance(shape, Mesh)]
    shown = sum(len(np.unique(mesh.cad_faces.of_triangle)) for mesh in meshes if mesh.cad_faces)
    if shown < count:
        scene.notices.append(f"{count - shown:,} of its {count:,} faces gave no triangles.")


def _name_bodies(
    node: int, children: list[list[int]], names: list[str], shapes: list[Mesh | None], transforms: Floats
) -> None:
    """The mesher splits some parts into nameless bodies. An only solid is the part itself."""
    by_kind: dict[str, list[int]] = defaultdict(list)
    for child in children[node]:
        if not names[child]:
            shape = shapes[child]
            by_kind["group" if shape is None else "body" if len(shape.triangles) else "curves"].append(child)
    for kind, members in by_kind.items():
        for number, child in enumerate(members, 1):
            names[child] = f"{names[node]} {kind}" + (f" {number}" if len(members) > 1 else "")
    if len(by_kind["body"]) != 1 or shapes[node]:
        return
    (body,) = by_kind["body"]
    if not children[body] and np.array_equal(transforms[body], IDENTITY):
        shapes[node] = shapes[body]
        children[node].remove(body)


def _part(source: Mesh, index: int, meshed: Tessellation, surfaces: ExactSurfaces, lengths: Lengths) -> Mesh:
    """Each face of the solid is one numbered face, however many triangles it took."""
    report("Reading meshes")
    triangles, lines, points = (
        Labels(labels.primitives, labels.materials)
        for labels in (source.triangle_labels, source.line_labels, source.point_labels)
    )
    if listed := meshed.face_list(index):
        triangles = replace(triangles, faces=listed.of_triangle)
    cad_faces = None
    if triangles.faces is not None:
        exact = surfaces.of_faces(triangles.faces, source.vertices[source.triangles])
        cad_faces = CadFaces(read_only(triangles.faces), exact)
    return Mesh(
        lengths.restored(source.vertices),
        source.triangles,
        lines=source.lines,
        points=source.points,
        normals=source.normals,
        materials=tuple(replace(material, double_sided=None) for material in source.materials),
        triangle_labels=triangles,
        line_labels=lines,
        point_labels=points,
        cad_faces=cad_faces,
        copy=False,
    )
