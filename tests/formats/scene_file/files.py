"""Small models and scene files to refer to."""

import base64
import json

import numpy as np

from viewer.scene.annotations.anchoring import surface_point_of
from viewer.scene.annotations.types import Anchor

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n"
OTHER_SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 4\nf 2 3 4\n"
"""As many vertices and triangles, joined in another way."""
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
