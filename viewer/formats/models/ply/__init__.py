"""PLY: vertices, with any of faces, triangle strips and edges. Vertices alone are a point cloud."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.text import decode_names
from viewer.formats.models.assembly.faces import Faces, checked_rows, new_scene, unit_colors, with_only_object
from viewer.formats.models.assembly.textures import Images
from viewer.formats.models.ply.body import Body
from viewer.formats.models.ply.header import PlyHeader, read_header
from viewer.formats.models.ply.records import Records
from viewer.formats.models.scanning.text_file import TextFile
from viewer.geometry.arrays import Ints
from viewer.geometry.runs import ranges, starts_of
from viewer.scene.scene import Y_UP, Z_UP, Scene
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import V_UP, Material, Texture
from viewer.scene.shapes.mesh import Mesh

_NORMALS = ("nx ny nz", "normal_x normal_y normal_z")
_UVS = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_COLORS = ("red green blue alpha", "diffuse_red diffuse_green diffuse_blue diffuse_alpha", "r g b a")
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
    of_vertices, of_faces = body.elements.get("vertex"), body.elements.get("face")
    if (vertices := _table(of_vertices, ("x y z",))) is None:
        raise ValueError("it holds no vertices with x, y and z")
    corners, sizes = _polygons(body, len(vertices))
    faces = Faces(scene, vertices, corners, sizes)
    if of_faces and of_faces.element.count != len(sizes):  # Strips have none of the faces' properties.
        of_faces = None
    lines = _edges(body, len(vertices))
    used = {"vertex", "face", "tristrips"} | (set() if lines is None else {"edge"})
    if others := sorted(body.elements.keys() - used):
        scene.notices.append(f"These elements were skipped: {', '.join(others)}.")
    materials, chosen = _materials(scene, path, comments, of_faces)
    mesh = Mesh(
        vertices,
        faces.triangles if len(sizes) else None,
        lines=lines,
        normals=_table(of_vertices, _NORMALS),
        uvs=_corner_uvs(of_faces, faces, sizes) or _table(of_vertices, _UVS),
        colors=faces.colors(_colors(header, of_vertices), _colors(header, of_faces)),
        materials=materials,
        triangle_labels=faces.labels(chosen),
        copy=False,
    )
    return with_only_object(scene, mesh, path)


def _table(records: Records | None, spellings: tuple[str, ...]) -> NDArray[Any] | None:
    for names in map(str.split, spellings):
        if records and all(records.has_single(name) for name in names):
            return records.table(names)
    return None


def _colors(header: PlyHeader, records: Records | None) -> NDArray[Any] | None:
    colors = _table(records, (*_COLORS, *(names.rpartition(" ")[0] for names in _COLORS)))
    if records is None or colors is None or colors.dtype == np.uint8:
        return colors
    # Text is parsed as floats, so it is the header that tells a dark byte from a bright fraction.
    element = next(each for each in header.elements if each.name == records.element.name and each.count)
    kind = next(
        (each.type for each in element.properties if each.name in ("red", "diffuse_red", "r")), colors.dtype
    )
    if kind.kind == "f" or (colors != np.floor(colors)).any():
        return unit_colors(colors)
    if kind.itemsize > 1 and colors.max() > 255:
        return np.clip(colors / 65_535, 0, 1)
    return np.clip(colors, 0, 255).astype(np.uint8)


def _polygons(body: Body, count: int) -> tuple[Ints, Ints]:
    """The faces, and after them each triangle of the strips."""
    parts = []
    for name in ("face", "tristrips"):
        if records := body.elements.get(name):
            listed = next(filter(records.has_list, _CORNERS), None)
            if listed is None:
                raise ValueError(f"its {name} element has no list called vertex_indices")
            indices, sizes = records.lists(listed)
            breaks = np.flatnonzero(np.isin(indices, _RESTARTS) if name == "tristrips" else [])
            indices[breaks] = 0
            rows = checked_rows(indices, sizes, count, lambda cause, at: body.fault(cause, records, at))
            parts.append(_strip_triangles(rows, sizes, breaks) if name == "tristrips" else (rows, sizes))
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


def _edges(body: Body, count: int) -> Ints | None:
    ends = _table(body.elements.get("edge"), ("vertex1 vertex2",))
    if ends is None:
        return None
    sizes, records = np.full(len(ends), 2), body.elements["edge"]
    return checked_rows(ends.ravel(), sizes, count, lambda cause, at: body.fault(cause, records, at)).reshape(
        -1, 2
    )


def _corner_uvs(records: Records | None, faces: Faces, sizes: Ints) -> Attribute | None:
    if records is None or not records.has_list("texcoord"):
        return None
    values, lengths = records.lists("texcoord")
    given = lengths == 2 * sizes
    if not given.any():
        return None
    uvs = values.reshape(-1, 2) if given.all() else np.full((sizes.sum(), 2), np.nan)
    if not given.all():
        uvs[np.repeat(given, sizes)] = values[np.repeat(given, lengths)].reshape(-1, 2)
    return Attribute(uvs, faces.by_corner(np.arange(len(uvs), dtype=np.int32)))


def _materials(
    scene: Scene, path: Path, comments: bytes, of_faces: Records | None
) -> tuple[tuple[Material, ...], Ints | None]:
    """One for each texture that the comments name, and each face's if it says so."""
    images = Images(scene, path)
    found = map(images.from_file, decode_names(_TEXTURE_FILE.findall(comments)))
    materials = tuple(Material(texture=None if pixels is None else Texture(pixels, V_UP)) for pixels in found)
    numbers = _table(of_faces, ("texnumber",))
    if numbers is None or not materials:
        return materials, None
    return materials, np.where((numbers >= 0) & (numbers < len(materials)), numbers, -1).astype(
        np.int32
    ).ravel()
