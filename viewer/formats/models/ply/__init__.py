"""PLY: vertices, with any of faces, triangle strips and edges. Vertices alone are a point cloud."""

import re
from pathlib import Path

import numpy as np

from viewer.formats.common.text import decode_names
from viewer.formats.models.assembly.faces import Faces, checked_rows, new_scene, varies, with_only_object
from viewer.formats.models.assembly.textures import Images, file_name
from viewer.formats.models.assembly.values import Values, joined_values
from viewer.formats.models.ply.body import Body
from viewer.formats.models.ply.header import PlyHeader, read_header
from viewer.formats.models.ply.properties import ElementProperties
from viewer.formats.models.scanning.text_file import TextFile
from viewer.geometry.arrays import Ints
from viewer.geometry.runs import ranges, starts_of
from viewer.scene.scene import Y_UP, Z_UP, Scene
from viewer.scene.shapes.attributes import Attribute, value_attributes
from viewer.scene.shapes.material import V_UP, Material
from viewer.scene.shapes.mesh import Mesh

_ELEMENTS = ("vertex", "face", "tristrips", "edge")
_NORMALS = ("nx ny nz", "normal_x normal_y normal_z")
_UVS = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_RESTARTS = (-1, 2**32 - 1)
_CORNERS = ("vertex_indices", "vertex_index")
# The format has no convention of its own. These programs sign their files, and write them with Z up.
_Z_UP_PROGRAMS = re.compile(rb"Blender|CloudCompare|Rhino|Metashape|RealityCapture", re.IGNORECASE)
_TEXTURE_FILE = re.compile(rb"comment[ \t]+TextureFile[ \t]+(\S.*)", re.IGNORECASE)


def read(path: Path) -> Scene:
    file = TextFile(path)
    header = read_header(file)
    body = Body(file, header)
    comments = b"\n".join(header.comments)
    scene = new_scene(Z_UP if _Z_UP_PROGRAMS.search(comments) else Y_UP, comments)
    scene.notices += body.notices
    of_vertices, of_faces, of_strips, of_edges = (_properties(header, body, name) for name in _ELEMENTS)
    if (vertices := of_vertices.table("x y z")) is None:
        raise ValueError("it holds no vertices with x, y and z")
    corners, sizes = _polygons(body, of_faces, of_strips, len(vertices))
    faces = Faces(scene, vertices, corners, sizes)
    lines = _edges(body, of_edges, len(vertices))
    used = {"vertex", "face", "tristrips"} | (set() if lines is None else {"edge"})
    if others := sorted(body.elements.keys() - used):
        scene.notices.append(f"These elements were skipped: {', '.join(others)}.")
    # The triangles of strips have none of the faces' properties.
    of_all = of_faces if of_faces.count == len(sizes) else ElementProperties()
    materials, chosen = _materials(scene, path, comments, of_all)
    normals = of_vertices.table(*_NORMALS)
    uvs = _corner_uvs(of_all, faces, sizes) or of_vertices.table(*_UVS)
    vertex_colors, face_colors = of_vertices.colors(), of_all.colors()
    colors = faces.colors(vertex_colors, face_colors)
    face_values = of_faces.values(scene.notices)
    if face_colors is not None and colors and colors.indices is None and varies(face_colors):
        face_values["color"] = face_colors
    blocks: list[tuple[Values, int]] = [(face_values, of_faces.count), ({}, len(sizes) - of_faces.count)]
    if lines is not None:
        blocks.append((of_edges.values(scene.notices), len(lines)))
    mesh = Mesh(
        vertices,
        faces.triangles if len(sizes) else None,
        lines=lines,
        normals=None if of_vertices.is_splats else normals,  # Splats fill theirs with zeros.
        uvs=uvs,
        colors=colors,
        attributes=_values(of_vertices.values(scene.notices), blocks, faces),
        materials=materials,
        triangle_labels=faces.labels(chosen),
        copy=False,
    )
    return with_only_object(scene, mesh, path)


def _properties(header: PlyHeader, body: Body, name: str) -> ElementProperties:
    declared = (each for each in header.elements if each.name == name and each.count and each.properties)
    return ElementProperties(body.elements.get(name), next(declared, None))


def _values(of_vertices: Values, blocks: list[tuple[Values, int]], faces: Faces) -> dict[str, Attribute]:
    """`blocks` hold the values and the count of the faces, the strips' triangles and any edges."""
    if not any(values for values, _ in blocks):
        return value_attributes(of_vertices)
    counts = [count for _, count in blocks]
    rows = np.concatenate([faces.polygon_rows(), np.arange(sum(counts[:2]), sum(counts), dtype=np.int32)])
    filled = [block for block in blocks if block[1]]
    return value_attributes(of_vertices, joined_values(*zip(*filled, strict=True)), rows)


def _polygons(
    body: Body, of_faces: ElementProperties, of_strips: ElementProperties, count: int
) -> tuple[Ints, Ints]:
    """The faces, and after them each triangle of the strips."""
    parts = []
    for properties in (of_faces, of_strips):
        if records := properties.records:
            if (listed := properties.lists(*_CORNERS)) is None:
                raise ValueError(f"its {records.element.name} element has no list called vertex_indices")
            indices, sizes = listed
            breaks = np.flatnonzero(np.isin(indices, _RESTARTS) if properties is of_strips else [])
            indices[breaks] = 0
            rows = checked_rows(indices, sizes, count, lambda cause, at: body.fault(cause, records, at))
            parts.append(_strip_triangles(rows, sizes, breaks) if properties is of_strips else (rows, sizes))
    if len(parts) == 2:
        return np.concatenate([parts[0][0], parts[1][0]]), np.concatenate([parts[0][1], parts[1][1]])
    return parts[0] if parts else (np.empty(0, np.int32), np.empty(0, np.int32))


def _strip_triangles(rows: Ints, sizes: Ints, breaks: Ints) -> tuple[Ints, Ints]:
    starts = np.sort(np.concatenate([starts_of(sizes), breaks + 1]))
    stops = np.sort(np.concatenate([np.cumsum(sizes), breaks]))
    counts = np.maximum(stops - starts - 2, 0)
    firsts = ranges(starts, counts)
    odd = (firsts - np.repeat(starts, counts)) & 1  # Every second one is turned over, to face as the rest do.
    triangles = rows.take(np.stack([firsts + odd, firsts + 1 - odd, firsts + 2], axis=1))
    return triangles.ravel(), np.full(len(triangles), 3)


def _edges(body: Body, of_edges: ElementProperties, count: int) -> Ints | None:
    ends = of_edges.table("vertex1 vertex2")
    if ends is None:
        return None
    sizes, records = np.full(len(ends), 2), body.elements["edge"]
    return checked_rows(ends.ravel(), sizes, count, lambda cause, at: body.fault(cause, records, at)).reshape(
        -1, 2
    )


def _corner_uvs(of_faces: ElementProperties, faces: Faces, sizes: Ints) -> Attribute | None:
    if (listed := of_faces.lists("texcoord")) is None:
        return None
    values, lengths = listed
    given = lengths == 2 * sizes
    if not given.any():
        return None
    uvs = values.reshape(-1, 2) if given.all() else np.full((sizes.sum(), 2), np.nan)
    if not given.all():
        uvs[np.repeat(given, sizes)] = values[np.repeat(given, lengths)].reshape(-1, 2)
    return Attribute(uvs, faces.by_corner(np.arange(len(uvs), dtype=np.int32)))


def _materials(
    scene: Scene, path: Path, comments: bytes, of_faces: ElementProperties
) -> tuple[tuple[Material, ...], Ints | None]:
    """One for each texture that the comments name, and each face's if it says so."""
    images = Images(scene, path)
    textures = (
        None
        if (pixels := images.from_file(each)) is None
        else images.texture(pixels, V_UP, name=file_name(each))
        for each in decode_names(_TEXTURE_FILE.findall(comments))
    )
    materials = tuple(Material(texture=texture, hides_vertex_colors=True) for texture in textures)
    numbers = of_faces.table("texnumber")
    if numbers is None or not materials:
        return materials, None
    return materials, np.where((numbers >= 0) & (numbers < len(materials)), numbers, -1).astype(
        np.int32
    ).ravel()
