"""Meshes of trimesh, PyVista and Open3D, known by their attributes so that none of them is imported."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.scene.shapes.arrays import as_colors
from viewer.scene.shapes.attributes import Attribute, by_face, value_attributes
from viewer.scene.shapes.material import V_DOWN, V_UP, Material, Texture, UvTransform, srgb_color
from viewer.scene.shapes.topology import Labels
from viewer.scene.shapes.vtk_datasets import dataset_arguments

_PLY_GEOMETRY = re.compile(r"n?[xyz]|[stuv]|texture_[uv]|red|green|blue|alpha|vertex_ind(ex|ices)|texcoord")
_ALPHA_MODES: dict[str | None, Any] = {"MASK": "mask", "BLEND": "blend"}


def mesh_arguments(other: Any, texture: Any = None) -> dict[str, Any]:
    """What `Mesh` takes to make a copy."""
    arguments = _from_any(other)
    if texture is not None:
        if arguments.get("uvs") is None:
            raise ValueError("the mesh has no texture coordinates to place the texture with")
        labels = arguments.get("triangle_labels", Labels())
        arguments["materials"] = (Material(texture=_texture(texture, V_UP)),)
        arguments["triangle_labels"] = Labels(labels.faces)
    return arguments


def _from_any(other: Any) -> dict[str, Any]:
    if hasattr(other, "GetPointData"):
        return dataset_arguments(other, [])
    if hasattr(other, "to_legacy") and (hasattr(other, "vertex") or hasattr(other, "point")):
        return _from_open3d_tensors(other)
    if hasattr(other, "has_vertex_normals") or hasattr(other, "has_points"):
        return _from_open3d(other)
    if hasattr(other, "visual") and hasattr(other, "vertices") and not hasattr(other, "entities"):
        return _from_trimesh(other)
    raise TypeError(f"expected a trimesh, PyVista or Open3D mesh, not {type(other).__name__}")


def _from_trimesh(other: Any) -> dict[str, Any]:
    visual, faces = other.visual, _array(other, "faces")
    rows = np.arange(0 if faces is None else len(faces))
    # Asked for colours that it does not have, trimesh makes some up.
    colors: Any = _array(visual, "vertex_colors") if visual.kind == "vertex" else None
    if visual.kind == "face":
        colors = by_face(np.asarray(visual.face_colors), rows)
    of_vertices, of_faces = _ply_properties(other, faces)
    of_vertices = _numeric({**of_vertices, **getattr(other, "vertex_attributes", {})}, len(other.vertices))
    of_faces = _numeric({**of_faces, **getattr(other, "face_attributes", {})}, len(rows))
    uvs = _array(visual, "uv")
    return {
        "vertices": other.vertices,
        "faces": faces,
        "uvs": uvs,
        "colors": colors,
        "attributes": value_attributes(of_vertices, of_faces, rows),
        **(_trimesh_materials(visual, uvs is not None) if visual.kind == "texture" else {}),
    }


def _ply_properties(other: Any, faces: NDArray[Any] | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """trimesh leaves a PLY's further properties in its metadata. They hold while the rows are the file's."""
    raw = other.metadata.get("_ply_raw", {})
    tables = [raw.get(element, {}).get("data", {}) for element in ("vertex", "face")]
    of_vertices, of_faces = (
        {name: table[name] for name in (table.dtype.names if hasattr(table, "dtype") else table)}
        for table in tables
    )
    corners = of_faces.get("vertex_indices", of_faces.get("vertex_index", np.empty(0)))
    corners = corners["f1"] if corners.dtype.names else corners  # A binary list comes with its length.
    if faces is None or corners.ndim != 2 or not np.array_equal(np.sort(faces), np.sort(corners)):
        of_faces = {}
    stored = [np.ravel(of_vertices.get(axis, ())) for axis in "xyz"]
    if not of_faces and not np.array_equal(np.transpose(stored), other.vertices, equal_nan=True):
        of_vertices = {}
    of_vertices, of_faces = (
        {name: values for name, values in table.items() if not _PLY_GEOMETRY.fullmatch(name)}
        for table in (of_vertices, of_faces)
    )
    return of_vertices, of_faces


def _trimesh_materials(visual: Any, has_uvs: bool) -> dict[str, Any]:
    given = getattr(visual.material, "materials", [visual.material])
    chosen = _array(visual, "face_materials") if len(given) > 1 else None
    materials = tuple(_trimesh_material(each, has_uvs) for each in given)
    return {"materials": materials, "triangle_labels": Labels(materials=chosen)}


def _trimesh_material(given: Any, has_uvs: bool) -> Material:
    is_pbr = hasattr(given, "baseColorTexture")
    image = given.baseColorTexture if is_pbr else given.image
    texture = _texture(image, V_UP) if image is not None and has_uvs else None
    if not is_pbr:  # Beside a texture, the diffuse colour is most often trimesh's own grey.
        red, green, blue, alpha = (np.asarray(given.diffuse) / 255).tolist()
        return Material(given.name, None if texture else (red, green, blue, alpha), texture)
    return Material(
        given.name,
        None if given.baseColorFactor is None else srgb_color(given.baseColorFactor / 255),
        texture,
        _ALPHA_MODES.get(given.alphaMode, "opaque"),
        0.5 if given.alphaCutoff is None else given.alphaCutoff,
        **_trimesh_lighting(given, has_uvs),
    )


def _trimesh_lighting(given: Any, has_uvs: bool) -> dict[str, Any]:
    """A factor that is not set is glTF's 1 under a map, and otherwise leaves the surface matte."""
    found: dict[str, Any] = {}
    for key in ("normal", "occlusion", "emissive", "metallicRoughness"):
        if has_uvs and (image := getattr(given, f"{key}Texture")) is not None:
            found[f"{key}_map"] = _texture(image, V_UP)
    if packed := found.pop("metallicRoughness_map", None):
        found |= {"metallic": 1.0, "metallic_map": replace(packed, channel=2)}
        found["roughness_map"] = replace(packed, channel=1)
    for key in ("metallic", "roughness"):
        if (factor := getattr(given, f"{key}Factor")) is not None:
            found[key] = float(factor)
    if given.emissiveFactor is not None and (has_uvs or given.emissiveTexture is None):
        found["emissive"] = tuple(map(float, given.emissiveFactor))
    return found


def _from_open3d(other: Any) -> dict[str, Any]:
    if not hasattr(other, "vertices"):
        lines = _array(other, "lines")
        colors = _array(other, "colors") if lines is None else None
        normals = _array(other, "normals")
        return {"vertices": other.points, "lines": lines, "normals": normals, "colors": colors}
    uvs = _array(other, "triangle_uvs")
    images = [] if uvs is None else other.textures
    # These images are kept bottom row first.
    materials = tuple(
        Material(texture=None if each.is_empty() else _texture(each, V_DOWN)) for each in images
    )
    chosen = _array(other, "triangle_material_ids") if len(materials) > 1 else None
    return {
        "vertices": other.vertices,
        "faces": _array(other, "triangles"),
        "normals": _array(other, "vertex_normals"),
        "uvs": _by_corner(uvs),
        "colors": _array(other, "vertex_colors"),
        "materials": materials,
        "triangle_labels": Labels(
            materials=None if chosen is None else np.where(chosen < len(images), chosen, -1)
        ),
    }


def _from_open3d_tensors(other: Any) -> dict[str, Any]:
    is_surface = hasattr(other, "vertex")
    of_vertices = _tensors(other.vertex if is_surface else other.point)
    of_faces = _tensors(other.triangle if is_surface else getattr(other, "line", {}))
    vertices, elements = of_vertices.pop("positions", np.empty((0, 3))), of_faces.pop("indices", None)
    rows = np.arange(0 if elements is None else len(elements))
    uvs = _by_corner(of_faces.pop("texture_uvs", None)) or of_vertices.pop("texture_uvs", None)
    colors: Any = of_vertices.pop("colors", None)
    if colors is None and is_surface and "colors" in of_faces:
        colors = by_face(of_faces.pop("colors"), rows)
    of_faces.pop("normals", None)  # They follow from the corners.
    maps = other.material.texture_maps if uvs is not None and other.material.is_valid() else {}
    albedo = maps["albedo"].cpu().as_tensor().numpy() if "albedo" in maps else None
    return {
        "vertices": vertices,
        "faces" if is_surface else "lines": elements,
        "normals": of_vertices.pop("normals", None),
        "uvs": uvs,
        "colors": colors,
        "attributes": value_attributes(
            _numeric(of_vertices, len(vertices)), _numeric(of_faces, len(rows)), rows
        ),
        "materials": () if albedo is None else (Material(texture=_texture(albedo, V_UP)),),
    }


def _tensors(table: Any) -> dict[str, NDArray[Any]]:
    return {name: tensor.cpu().numpy() for name, tensor in table.items()}


def _by_corner(uvs: NDArray[Any] | None) -> Attribute | None:
    return None if uvs is None else Attribute(uvs.reshape(-1, 2), np.arange(uvs.size // 2).reshape(-1, 3))


def _numeric(given: Mapping[Any, Any], count: int) -> dict[str, NDArray[Any]]:
    """Those entries that have numbers for each of `count` rows. A matrix becomes a vector."""
    values = {}
    for name, each in given.items():
        array = np.asarray(each)
        if count and array.dtype.kind in "biuf" and array.shape[:1] == (count,) and array.size:
            values[str(name)] = array.ravel() if array.size == count else array.reshape(count, -1)
    return values


def _texture(image: Any, image_from_uv: UvTransform) -> Texture:
    """From a PIL image, a PyVista texture, or anything that gives an array of rows of pixels."""
    if hasattr(image, "convert"):
        image = image.convert("RGBA")
    pixels = np.atleast_3d(image.to_array() if hasattr(image, "to_array") else np.asarray(image))
    if pixels.dtype == np.uint16:
        pixels = (pixels >> 8).astype(np.uint8)
    if pixels.shape[2] < 3:  # Grey, perhaps with alpha.
        pixels = pixels[..., [0, 0, *range(pixels.shape[2])]]
    colors = as_colors(pixels.reshape(-1, pixels.shape[2]), True)
    if colors.dtype != np.uint8:
        colors = np.round(np.clip(colors, 0, 1) * 255).astype(np.uint8)
    return Texture(colors.reshape(*pixels.shape[:2], 4), image_from_uv)


def _array(owner: Any, name: str) -> NDArray[Any] | None:
    """None where it is missing or empty."""
    values = getattr(owner, name, None)
    return None if values is None or len(values) == 0 else np.asarray(values)
