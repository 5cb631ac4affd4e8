"""An object's vertices, triangles and properties into a mesh."""

import numpy as np

from viewer.formats.models.threemf.model import Object, whole_number
from viewer.formats.models.threemf.properties import PropertyGroups
from viewer.formats.models.threemf.rows import ABSENT
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.shapes.arrays import first_stray_index
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import Labels


def mesh_of(source: Object, name: str, properties: PropertyGroups) -> Mesh | None:
    if not source.triangles:
        return None
    vertices, triangles = source.vertices.required(), source.triangles.required()
    if (stray := first_stray_index(triangles.ravel(), len(vertices))) is not None:
        raise ValueError(f"{name} refers to vertex {triangles.flat[stray]}, but has only {len(vertices)}")
    group, entry = (
        min(whole_number(source.attributes, key), 2**31 - 1) if source.attributes.get(key) else default
        for key, default in (("pid", ABSENT), ("pindex", 0))
    )
    given = source.triangles.optional()
    if given is None:
        if group == ABSENT:
            return Mesh(vertices, triangles, copy=False)
        table = properties.table(group)
        if table and table.uvs is None and entry < len(table.materials):
            color = None if table.colors is None else tuple(table.colors[entry].tolist())
            material = table.materials[entry] or Material(color=color)
            return Mesh(vertices, triangles, materials=(material,), copy=False)
        given = np.full((len(triangles), 4), ABSENT)
    # A triangle without p1 is like its object; one without p2 or p3 is the same at every corner.
    plain = given[:, 1] < 0
    groups = np.where(plain | (given[:, 0] < 0), group, given[:, 0])
    firsts = np.where(plain, entry, given[:, 1])[:, None]
    entries = np.where((given[:, 1:] < 0).any(axis=1, keepdims=True), firsts, given[:, 1:])
    return _painted(vertices, triangles, groups.astype(np.int64)[:, None] << 32 | entries, properties)


def _painted(vertices: Floats, triangles: Ints, keys: Ints, properties: PropertyGroups) -> Mesh:
    """`keys` (m, 3) hold each corner's group in their upper half, and its entry in their lower."""
    used, corners = np.unique(keys, return_inverse=True)
    corners = corners.reshape(-1, 3).astype(np.int32)
    colors, uvs = np.full((len(used), 4), np.nan), np.full((len(used), 2), np.nan)
    labels = np.full(len(used), -1, np.int32)
    materials: dict[Material, int] = {}
    for rows in np.split(np.arange(len(used)), np.flatnonzero(np.diff(used >> 32)) + 1):
        group, entries = int(used[rows[0]] >> 32), used[rows] & 0xFFFFFFFF
        if group == ABSENT or (table := properties.table(group)) is None:
            continue
        if entries[-1] >= len(table.materials):
            properties.notices.append(f"The property group {group} has no entry {entries[-1]}.")
            rows, entries = (each[entries < len(table.materials)] for each in (rows, entries))
        if table.colors is not None:
            colors[rows] = table.colors[entries]
        if table.uvs is not None:
            uvs[rows] = table.uvs[entries]
        # Only base materials differ from entry to entry.
        chosen = entries if table.colors is None and table.uvs is None else entries[:1]
        found = [table.materials[entry] for entry in chosen.tolist()]
        labels[rows] = [materials.setdefault(each, len(materials)) if each else -1 for each in found]
    return Mesh(
        vertices,
        triangles,
        colors=None if np.isnan(colors).all() else Attribute(colors, corners),
        uvs=None if np.isnan(uvs).all() else Attribute(uvs, corners),
        materials=tuple(materials),
        triangle_labels=Labels(materials=labels[corners[:, 0]] if materials else None),
        copy=False,
    )
