"""One mesh as a file of each common format."""

import json
import struct

import numpy as np


def write_ply(path, vertices, faces, **fields):
    rows = np.zeros(len(faces), [("size", "u1"), ("corners", "<i4", 3)])
    rows["size"], rows["corners"] = 3, faces
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        + "".join(f"property float {name}\n" for name in fields)
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    columns = np.column_stack([vertices, *fields.values()]).astype("<f4")
    path.write_bytes(header.encode() + columns.tobytes() + rows.tobytes())


def write_stl(path, vertices, faces):
    rows = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    rows["corners"] = vertices[faces]
    path.write_bytes(struct.pack("<80xI", len(faces)) + rows.tobytes())


def write_glb(path, vertices, faces, places=((0, 0, 0),)):
    points, indices = vertices.astype("<f4"), faces.astype("<u4")
    bounds = {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(places)))}],
        "nodes": [{"mesh": 0, "translation": place} for place in places],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5125, "count": indices.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": points.nbytes},
            {"buffer": 0, "byteOffset": points.nbytes, "byteLength": indices.nbytes},
        ],
        "buffers": [{"byteLength": points.nbytes + indices.nbytes}],
    }
    text, data = json.dumps(document).encode(), points.tobytes() + indices.tobytes()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_obj(path, vertices, faces):
    with path.open("w") as file:
        file.write("v %.6f %.6f %.6f\n" * len(vertices) % tuple(vertices.ravel().tolist()))
        file.write("f %d %d %d\n" * len(faces) % tuple((faces + 1).ravel().tolist()))


WRITERS = {"ply": write_ply, "stl": write_stl, "glb": write_glb, "obj": write_obj}
