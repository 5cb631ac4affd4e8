"""Wavefront OBJ. Vertices, faces, lines and points are each counted through the whole file."""

import re
from pathlib import Path

import numpy as np

from viewer.formats.common.notices import notice
from viewer.formats.common.text import decode_file_name
from viewer.formats.models.assembly.faces import Faces, new_scene, out_of_range
from viewer.formats.models.assembly.naming import names_in_force
from viewer.formats.models.assembly.splitting import add_parts
from viewer.formats.models.obj.materials import read_materials
from viewer.formats.models.obj.statements import Elements, Names, Statements, Vectors, read_statements
from viewer.formats.models.obj.vertex_values import colors_and_values
from viewer.formats.models.scanning.text_file import TextFile
from viewer.geometry.arrays import Ints
from viewer.geometry.polygons import segments_of
from viewer.geometry.runs import run_of
from viewer.scene.scene import Y_UP, Scene
from viewer.scene.shapes.arrays import first_stray_index
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import Labels


def read(path: Path) -> Scene:
    file, stem = TextFile(path), decode_file_name(path.stem)
    found = read_statements(file)
    scene = new_scene(Y_UP, b"\n".join(re.findall(rb"#.*", file.head[:1024])))
    _check(scene, file, found)
    vertices = found.vertices.values
    colors, values = colors_and_values(found, scene.notices)
    kinds = (found.faces, found.lines, found.points)
    corners, stops, points = (_rows(file, kind, kind.vertices, found.vertices, "vertex") for kind in kinds)
    if not (len(corners) or len(stops) or len(points)):
        normals = found.normals.values if len(found.normals.values) == len(vertices) else None
        scene.add(
            Mesh(vertices, normals=normals, colors=colors, attributes=values, copy=False),
            _cloud_name(found) or stem,
        )
        return scene
    faces = Faces(scene, vertices, corners, found.faces.sizes)
    segments, polylines = segments_of(found.lines.sizes)
    # Where each triangle, segment and point stands in the file decides its object and its material.
    places = [
        faces.by_face(found.faces.offsets),
        found.lines.offsets[polylines],
        np.repeat(found.points.offsets, found.points.sizes),
    ]
    materials, chosen = _materials(scene, path, found, places)
    group_names, groups = _groups(found, places)
    whole = Mesh(
        vertices,
        faces.triangles,
        lines=stops[segments],
        points=points,
        normals=_attribute(scene, file, found, faces, "normals", "normal"),
        uvs=_attribute(scene, file, found, faces, "uvs", "UV"),
        colors=colors,
        attributes=values,
        materials=materials,
        group_names=group_names,
        triangle_labels=Labels(faces.labels().faces, chosen[0], groups=groups[0]),
        line_labels=Labels(polylines, chosen[1], groups=groups[1]),
        point_labels=Labels(None, chosen[2], groups=groups[2]),
        copy=False,
    )
    names, owners = _objects(found, places)
    _note_bare_objects(scene, found, {"", *names})
    add_parts(scene, whole, [name or stem for name in names or [""]], owners)
    return scene


def _check(scene: Scene, file: TextFile, found: Statements) -> None:
    if len(found.vertices.values) == 0:
        raise ValueError("it holds no vertices, so it is not an OBJ model")
    if len(found.faces.sizes):
        with file.open(int(found.faces.offsets[-1])) as stream:
            last = stream.readline()
        if not re.search(rb"[\r\n#]", last):  # The file ends in this face, so is all of it there?
            slashes = {word.rstrip(b"/").count(b"/") for word in last.split()[1:]}
            if found.faces.sizes[-1] < 3 or len(slashes) > 1:
                raise file.fault("the file is cut short in a face", found.faces.offsets[-1])
    if len(found.unknown.names):
        words = list(dict.fromkeys(repr(word.decode(errors="replace")) for word in found.unknown.names))
        line = file.fault("", found.unknown.offsets[0]).line
        scene.notices.append(f"Lines that start with {', '.join(words[:8])} were skipped, first line {line}.")


def _rows(file: TextFile, elements: Elements, indices: Ints, vectors: Vectors, noun: str) -> Ints:
    """Indices as written into checked rows. A UV or a normal that is left out gets the row after the last."""
    count, rows = len(vectors.values), indices - 1
    if first_stray_index(rows, count) is None:
        return rows
    before = np.repeat(np.searchsorted(vectors.offsets, elements.offsets).astype(np.int32), elements.sizes)
    rows = np.where(indices < 0, before + indices, rows)
    absent = (indices == 0) & (noun != "vertex")
    if (stray := first_stray_index(np.where(absent, 0, rows), count)) is not None:
        cause = out_of_range(noun, indices[stray], before[stray] if indices[stray] < 0 else count)
        raise file.fault(cause + ", counted from 1", elements.offsets[run_of(stray, elements.sizes)])
    rows[absent] = count
    return rows


def _attribute(
    scene: Scene, file: TextFile, found: Statements, faces: Faces, name: str, noun: str
) -> Attribute | None:
    indices, vectors = getattr(found.faces, name), getattr(found, name)
    if not indices.any():
        return None
    if len(vectors.values) == 0:
        scene.notices.append(f"The faces name {noun}s, but the file has none.")
        return None
    values, corners = vectors.values, faces.by_corner(_rows(file, found.faces, indices, vectors, noun))
    if not indices.all():
        return Attribute(np.insert(values, len(values), np.nan, axis=0), corners)
    by_vertex = len(values) == len(found.vertices.values) and np.array_equal(corners, faces.triangles)
    return Attribute(values, None if by_vertex else corners)


def _materials(
    scene: Scene, path: Path, found: Statements, places: list[Ints]
) -> tuple[tuple[Material, ...], list[Ints] | list[None]]:
    """The materials in use, and each element's; None where they all have the first."""
    names, chosen = names_in_force(found.materials.offsets, list(found.materials.names), places)
    materials = read_materials(scene, path, list(found.libraries.names), [name for name in names if name])
    if len(names) <= 1:
        return materials, [None] * len(places)
    return materials, chosen if names[0] else [column - 1 for column in chosen]


def _objects(found: Statements, places: list[Ints]) -> tuple[list[str], list[Ints]]:
    """An element belongs to the `o` above it. Where there is none, it belongs to the `g` above it."""
    groups = found.groups
    if len(found.objects.offsets):
        groups = Names(*(column[groups.offsets < found.objects.offsets[0]] for column in groups))
    offsets = np.concatenate([groups.offsets, found.objects.offsets])
    return names_in_force(offsets, [*groups.names, *found.objects.names], places)


def _groups(found: Statements, places: list[Ints]) -> tuple[tuple[str, ...], list[Ints] | list[None]]:
    """Within an `o`, an element belongs to the `g` above it."""
    objects, groups = found.objects.offsets, found.groups
    if not (len(objects) and (within := groups.offsets > objects[0]).any()):
        return (), [None] * len(places)
    offsets = np.concatenate([groups.offsets[within], objects])
    stated = np.array([*groups.names[within], *[b""] * len(objects)], object)
    order = np.argsort(offsets)
    names, chosen = names_in_force(offsets[order], list(stated[order]), places)
    if names and not names[0]:
        return tuple(names[1:]), [column - 1 for column in chosen]
    return tuple(names), chosen


def _note_bare_objects(scene: Scene, found: Statements, shown: set[str]) -> None:
    """Blender writes a point cloud among meshes as an `o` with nothing but vertices."""
    if len(found.objects.offsets) > 1:
        names, _ = names_in_force(found.objects.offsets, list(found.objects.names), [found.vertices.offsets])
        bare = [name for name in names if name not in shown]
        scene.notices += notice("Objects with only vertices were skipped", bare)


def _cloud_name(found: Statements) -> str:
    names, _ = _objects(found, [found.vertices.offsets])
    return names[0] if len(names) == 1 else ""
