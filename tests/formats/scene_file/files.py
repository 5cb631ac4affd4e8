"""Small models and scene files to refer to."""

import base64
import json

import numpy as np
import pytest

import viewer
from viewer.formats.loading import load
from viewer.formats.scene_file import reread
from viewer.scene.annotations.anchoring import surface_point_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.shapes.primitives import box, torus

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n"
OTHER_SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 4\nf 2 3 4\n"
"""As many vertices and triangles, joined in another way."""
RING_FACETS = torus().vertices[torus().triangles]
NODES = [
    {"name": "arm", "translation": [0.1, 0, 0], "children": [1, 2]},
    {"name": "bolt", "mesh": 0, "rotation": [0.6, 0, 0, 0.8]},
    {"name": "bolt", "mesh": 0, "translation": [0, 0, 3]},
    {"name": "base", "mesh": 0},
]


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def put_scene(path, *objects, **keys):
    return put(path, json.dumps({"version": 1, "objects": objects, **keys}))


def put_assembly(path, nodes=NODES):
    data = base64.b64encode(np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]]).tobytes()).decode()
    children = {child for node in nodes for child in node.get("children", ())}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [number for number in range(len(nodes)) if number not in children]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{data}"}],
    }
    return put(path, json.dumps(document))


def anchor_on(scene, key, element=0, weights=(0.2, 0.3, 0.5), kind="triangle"):
    place = (scene[key].id, kind, element, weights)
    return Anchor(surface_point_of(scene, Anchor((0, 0, 0), *place)), *place)


def assert_same_objects(scene, other):
    assert (scene.names, scene.paths) == (other.names, other.paths)
    for column in ("parents", "parent_from_object", "visible", "colors", "instances"):
        np.testing.assert_array_equal(getattr(scene, column), getattr(other, column), column)


def put_stl(path, corners):
    """`corners` (n, 3, 3), as binary STL."""
    facets = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("extra", "<u2")])
    facets["corners"] = corners
    path.write_bytes(bytes(80) + np.uint32(len(corners)).tobytes() + facets.tobytes())
    return path


def put_cloud(path, points):
    head = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
    head += "".join(f"property double {axis}\n" for axis in "xyz") + "end_header\n"
    path.write_bytes(head.encode() + np.asarray(points, "<f8").tobytes())
    return path


def put_obj(path, *parts, unit=None):
    """Each part is a name, vertices and triangles."""
    lines, first = [f"# units: {unit}"] if unit else [], 1
    for name, vertices, triangles in parts:
        lines += [f"o {name}", *(f"v {x!r} {y!r} {z!r}" for x, y, z in np.asarray(vertices, float).tolist())]
        lines += [f"f {a} {b} {c}" for a, b, c in np.add(triangles, first).tolist()]
        first += len(vertices)
    return put(path, "\n".join(lines) + "\n")


def cube(name, at=(0, 0, 0), size=1):
    mesh = box()
    return name, (mesh.vertices + at) * size, mesh.triangles


def reopened(scene, change):
    viewer.save(scene, path := scene.files[0].with_name("work.json"))
    change()
    return load(path)


def reloaded(scene, change):
    change()
    return reread(scene)


def reloaded_after_saving(scene, change):
    viewer.save(scene, scene.files[0].with_name("work.json"))
    return reloaded(scene, change)


EVERY_WAY = pytest.mark.parametrize("after", [reopened, reloaded, reloaded_after_saving])
