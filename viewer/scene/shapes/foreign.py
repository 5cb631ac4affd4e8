"""Meshes of trimesh, PyVista and Open3D, known by their attributes so that none of them is imported."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Ints
from viewer.geometry.polygons import segments_of, triangulate
from viewer.scene.shapes.arrays import as_coordinates, as_indices
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.topology import Labels


def mesh_arguments(other: Any) -> dict[str, Any]:
    """What `Mesh` takes to make a copy."""
    if hasattr(other, "strips"):
        return _from_pyvista(other)
    if hasattr(other, "extract_surface"):
        raise TypeError("a PyVista grid has no faces of its own: pass its extract_surface()")
    if hasattr(other, "to_legacy"):  # Open3D's tensor types. The legacy ones are float64.
        other = other.to_legacy()
    if hasattr(other, "has_vertex_normals") or hasattr(other, "has_points"):
        return _from_open3d(other)
    if hasattr(other, "vertices") and not hasattr(other, "entities"):  # A trimesh path is no point cloud.
        return _from_trimesh(other)
    raise TypeError(f"expected a trimesh, PyVista or Open3D mesh, not {type(other).__name__}")


def _from_trimesh(other: Any) -> dict[str, Any]:
    visual: Any = getattr(other, "visual", None)
    faces = _array(other, "faces")
    # Asked for colours that it does not have, trimesh makes some up.
    kind = getattr(visual, "kind", None)
    colors: Any = _array(visual, "vertex_colors") if kind == "vertex" else None
    if kind == "face" and faces is not None:
        colors = Attribute(np.asarray(visual.face_colors), np.arange(len(faces)).repeat(3).reshape(-1, 3))
    return {"vertices": other.vertices, "faces": faces, "uvs": _array(visual, "uv"), "colors": colors}


def _from_open3d(other: Any) -> dict[str, Any]:
    if not hasattr(other, "vertices"):
        lines = _array(other, "lines")
        colors = _array(other, "colors") if lines is None else None
        return {
            "vertices": other.points,
            "lines": lines,
            "normals": _array(other, "normals"),
            "colors": colors,
        }
    uvs = _array(other, "triangle_uvs")
    return {
        "vertices": other.vertices,
        "faces": _array(other, "triangles"),
        "normals": _array(other, "vertex_normals"),
        "uvs": None if uvs is None else Attribute(uvs, np.arange(len(uvs)).reshape(-1, 3)),
        "colors": _array(other, "vertex_colors"),
    }


def _from_pyvista(other: Any) -> dict[str, Any]:
    """A face's number is its cell's, and cells run through vertices, lines and then polygons."""
    if len(other.strips):
        raise ValueError("the mesh holds triangle strips: pass its triangulate()")
    vertices = as_coordinates(other.points, 3, "points", False)
    (points, point_sizes), (stops, line_sizes), (corners, sizes) = (
        _cells(cells, len(vertices)) for cells in (other.verts, other.lines, other.faces)
    )
    positions, polygons = triangulate(vertices, corners, sizes)
    segments, polylines = segments_of(line_sizes)
    has_cells = len(points) or len(stops) or len(corners)
    return {
        "vertices": vertices,
        "faces": corners.take(positions) if has_cells else None,
        "lines": stops[segments] if has_cells else None,
        "points": points if has_cells else None,
        "normals": other.point_data.active_normals,
        "uvs": other.point_data.active_texture_coordinates,
        "triangle_labels": Labels(polygons + len(point_sizes) + len(line_sizes)),
        "line_labels": Labels(polylines + len(point_sizes)),
        "point_labels": Labels(np.repeat(np.arange(len(point_sizes)), point_sizes) if has_cells else None),
    }


def _cells(padded: Ints, count: int) -> tuple[Ints, Ints]:
    """From each cell's size and then its vertex rows: the rows end to end, and the sizes."""
    if len(padded) and (padded[:: padded[0] + 1] == padded[0]).all():
        heads = np.arange(0, len(padded), padded[0] + 1)
    else:
        found, at, numbers = [], 0, np.ascontiguousarray(padded).data
        while at < len(numbers):
            found.append(at)
            at += abs(numbers[at]) + 1
        heads = np.array(found, np.int64)
    return as_indices(np.delete(padded, heads), (), count, "cells", False), padded[heads].astype(np.int64)


def _array(owner: Any, name: str) -> NDArray[Any] | None:
    """None where it is missing or empty."""
    values = getattr(owner, name, None)
    return None if values is None or len(values) == 0 else np.asarray(values)
