"""ufbx's scene into plain contents. This runs in a child process."""

from typing import Any

import numpy as np

from viewer.formats.common.limits import check_objects
from viewer.formats.models.assembly.polygon_mesh import Indexed, Polygons
from viewer.formats.models.fbx.binding import held, integers_of, matrix_of, open_scene, table_of
from viewer.formats.models.fbx.contents import Contents, FbxNode
from viewer.formats.models.fbx.looks import material_of
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.polygons import segments_of
from viewer.geometry.runs import ranges
from viewer.geometry.transforms import transform_normals, transform_points
from viewer.scene.shapes.topology import Labels


def extract(path: str) -> Contents:
    scene = open_scene(path)
    check_objects(len(scene.nodes))
    contents = Contents(scene.settings.unit_meters, int(scene.settings.axes.up))
    contents.materials = [material_of(material) for material in held(scene.materials)]
    if len(scene.nurbs_curves) or len(scene.nurbs_surfaces):
        contents.notices.append("NURBS curves and surfaces were skipped.")
    if len(scene.anim_curves):
        contents.notices.append("Animations are not played: the model is in its stored pose.")
    lines = {node.typed_id: curve for curve in held(scene.line_curves) for node in held(curve.instances)}
    numbers: dict[int, int] = {}
    geometries: dict[tuple[int, int | None], int] = {}
    for node in held(scene.nodes):
        if node.is_root:
            continue
        source = node.mesh or lines.get(node.typed_id)
        geometry = None
        if source is not None:
            posed = node.mesh is not None and not node.mesh.skinned_is_local
            if (key := (source.element_id, node.typed_id if posed else None)) not in geometries:
                geometries[key] = len(contents.geometries)
                contents.geometries.append(_polygons(node) if node.mesh else _lines(source))
            geometry = geometries[key]
        numbers[node.typed_id] = len(contents.nodes)
        parent = numbers.get(node.parent.typed_id, -1) if node.parent else -1
        contents.nodes += _nodes(node, len(contents.nodes), parent, geometry)
    return contents


def _nodes(node: Any, number: int, parent: int, geometry: int | None) -> list[FbxNode]:
    name = node.name or f"node {node.typed_id}"
    transform = matrix_of(node.node_to_parent)
    if node.inherit_mode and node.parent:  # It takes its parent's scale in a way that no product does.
        transform = _inverse(node.parent.node_to_world) @ matrix_of(node.node_to_world)
    materials = tuple(material.typed_id for material in held(node.materials))
    whole = FbxNode(name, parent, transform, node.visible, geometry, materials, _lens(node.camera))
    if geometry is None or not node.has_geometry_transform:
        return [whole]
    offset = matrix_of(node.geometry_to_node)
    if len(node.children) == 0:
        return [whole._replace(transform=transform @ offset)]
    # A geometric transform moves the mesh and not the children, so the mesh becomes a child too.
    return [whole._replace(geometry=None), FbxNode(name, number, offset, True, geometry, materials)]


def _inverse(matrix: Any) -> Floats:
    inverse = matrix_of(matrix)
    inverse[:3, :3] = np.linalg.pinv(inverse[:3, :3])
    inverse[:3, 3] = -inverse[:3, :3] @ inverse[:3, 3]
    return inverse


def _lens(camera: Any) -> dict[str, float] | None:
    if camera is None:
        return None
    if camera.projection_mode:
        return {"ortho_height": camera.orthographic_size.y}
    return {"fov": camera.field_of_view_deg.y}


def _polygons(node: Any) -> Polygons:
    mesh = node.mesh
    deformed = len(mesh.skin_deformers) or len(mesh.blend_deformers)
    positions = table_of(mesh.skinned_position.values if deformed else mesh.vertices, 3)
    starts, sizes = table_of(mesh.faces, 2).astype(np.int64).T
    slots = ranges(starts, sizes)
    given = {"uvs": (mesh.vertex_uv, 2), "colors": (mesh.vertex_color, 4)}
    given["normals"] = mesh.skinned_normal if deformed else mesh.vertex_normal, 3
    attributes = {
        kind: Indexed(table_of(layer.values, width), integers_of(layer.indices)[slots])
        for kind, (layer, width) in given.items()
        if layer.exists
    }
    if not mesh.skinned_is_local:
        geometry_from_world = _inverse(node.geometry_to_world)
        positions = transform_points(geometry_from_world, positions)
        if normals := attributes.get("normals"):
            attributes["normals"] = Indexed(
                transform_normals(geometry_from_world, normals.values), normals.rows
            )
    labels = Labels(materials=integers_of(mesh.face_material) if len(mesh.face_material) else None)
    corners = integers_of(mesh.vertex_indices)[slots]
    return Polygons(positions, corners, sizes, labels, attributes, corner_values=_further_sets(mesh, slots))


def _further_sets(mesh: Any, slots: Ints) -> dict[str, Indexed]:
    layers = [("TEXCOORD", each, each.vertex_uv, 2) for each in held(mesh.uv_sets)[1:]]
    layers += [("COLOR", each, each.vertex_color, 4) for each in held(mesh.color_sets)[1:]]
    sets: dict[str, Indexed] = {}
    for kind, source, layer, width in layers:
        if layer.exists:
            name = source.name if source.name and source.name not in sets else f"{kind}_{source.index}"
            sets[name] = Indexed(table_of(layer.values, width), integers_of(layer.indices)[slots])
    return sets


def _lines(curve: Any) -> Polygons:
    indices = integers_of(curve.point_indices)
    # The file marks each line's last point, which ufbx gives as the first of the next line.
    ends = [segment.index_begin + 1 for segment in held(curve.segments)[1:]]
    pairs, numbers = segments_of(np.diff([0, *ends, len(indices)]))
    corners, labels = indices[pairs], Labels(numbers)
    return Polygons(table_of(curve.control_points, 3), corners.ravel(), np.full(len(corners), 2), labels)
