"""Writes glTF files for the tests."""

import base64
import json
import struct

import numpy as np

import viewer

TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)
_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def glb_of(text, binary):
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class Gltf(dict):
    def __init__(self):
        super().__init__(asset={"version": "2.0"})
        self.binary = b""

    def add(self, kind, **record):
        self.setdefault(kind, []).append(record)
        return len(self[kind]) - 1

    def view(self, data, **more):
        start = len(self.binary)
        self.binary += bytes(data) + bytes(-len(bytes(data)) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(bytes(data)), **more)

    def accessor(self, values, dtype="f4", **more):
        rows = np.array(values, dtype).reshape(len(values), -1)
        record = {"componentType": _COMPONENTS[dtype], "count": len(rows), "type": _TYPES[rows.shape[1]]}
        if "bufferView" not in more:
            more["bufferView"] = self.view(rows.tobytes())
        return self.add("accessors", **{k: v for k, v in (record | more).items() if v is not None})

    def primitive(self, positions=TRIANGLE, indices=None, attributes=None, **more):
        if indices is not None:
            more["indices"] = self.accessor(indices, "u4")
        position = positions if isinstance(positions, int) else self.accessor(positions)
        return {"attributes": {"POSITION": position, **(attributes or {})}, **more}

    def node(self, *primitives, **more):
        return self.add("nodes", mesh=self.add("meshes", primitives=primitives or [self.primitive()]), **more)

    def text(self, uri=None):
        buffer = {"byteLength": len(self.binary)} | ({"uri": uri} if uri else {})
        return json.dumps({"buffers": [buffer], **self}, ensure_ascii=False).encode()

    def save(self, path):
        binary = path.suffix.lower() == ".glb"
        path.write_bytes(glb_of(self.text(), self.binary) if binary else self.text(data_uri(self.binary)))
        return path

    def load(self, folder):
        return viewer.load(self.save(folder / "model.glb"))

    def mesh(self, folder):
        return self.load(folder).shapes[0]
