"""Writers for OBJ, STL, PLY and OFF, in plain Python, and ways to look at what was read."""

import struct

import numpy as np
import pytest

import viewer

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
PLY_CODES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I"}
PLY_CODES |= {"float": "f", "double": "d", "bool": "B"}
PLY_FORMATS = ("ascii", "binary_little_endian", "binary_big_endian")


def load(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return viewer.load(folder / name)


def refusal(folder, name, content):
    with pytest.raises(viewer.LoadError) as caught:
        load(folder, name, content)
    assert name in str(caught.value)
    return caught.value


def numbered(mesh, kind="triangle"):
    """(face, vertices) for each element, in the file's numbers."""
    rows, faces = mesh.elements(kind), mesh.labels(kind).faces
    numbers = rows if mesh.vertex_numbers is None else mesh.vertex_numbers[rows]
    return list(zip(range(len(rows)) if faces is None else faces.tolist(), numbers.tolist(), strict=True))


def at_corners(mesh, name):
    attribute = getattr(mesh, name)
    return attribute.values[mesh.triangles if attribute.indices is None else attribute.indices]


def random_model(rng, most_corners=6):
    """Vertices with all their digits, in a shuffled order, and convex polygons on them."""
    sizes = rng.integers(3, most_corners + 1, rng.integers(1, 30))
    outlines = []
    for size in sizes:
        angles = (np.arange(size) + rng.random(size) / 2) * 2 * np.pi / size
        outlines.append(np.c_[np.cos(angles), np.sin(angles)] @ rng.normal(size=(2, 3)) + rng.normal(size=3))
    points = np.concatenate([*outlines, rng.normal(size=(3, 3))]) * 10.0 ** rng.integers(-9, 10)
    rows = rng.permutation(len(points))
    vertices = np.empty_like(points)
    vertices[rows] = points
    return vertices, [piece.tolist() for piece in np.split(rows, np.cumsum(sizes))[:-1]]


def fans(polygons):
    return [(face, [p[0], p[k], p[k + 1]]) for face, p in enumerate(polygons) for k in range(1, len(p) - 1)]


def line(*values):
    return " ".join(map(str, values)) + "\n"


def as_obj(vertices, polygons):
    lines = [line("v", *vertex) for vertex in np.asarray(vertices).tolist()]
    return "".join(lines + [line("f", *(row + 1 for row in polygon)) for polygon in polygons]).encode()


def as_off(vertices, polygons):
    lines = [
        "OFF\n",
        line(len(vertices), len(polygons), 0),
        *(line(*v) for v in np.asarray(vertices).tolist()),
    ]
    return "".join(lines + [line(len(polygon), *polygon) for polygon in polygons]).encode()


def as_ascii_stl(corners, name=""):
    loops = ["".join(line("  vertex", *corner) for corner in facet) for facet in np.asarray(corners).tolist()]
    facets = "".join(f"facet normal 0 0 1\n outer loop\n{loop} endloop\nendfacet\n" for loop in loops)
    return f"solid {name}\n{facets}endsolid {name}\n".encode()


def as_binary_stl(corners, header=b"", spares=None):
    spares = spares or [0] * len(corners)
    facets = [struct.pack("<12fH", 0, 0, 0, *np.ravel(c), s) for c, s in zip(corners, spares, strict=True)]
    return header.ljust(80) + struct.pack("<I", len(facets)) + b"".join(facets)


def ply(form, *elements, comments=()):
    """Each element is (name, "type name, list type type name, ...", records)."""
    header, body = ["ply", f"format {form} 1.0", *(f"comment {text}" for text in comments)], []
    for name, declared, records in elements:
        properties = [each.split() for each in declared.split(",")]
        header += [f"element {name} {len(records)}", *("property " + " ".join(each) for each in properties)]
        for record in records:
            codes, values = "", []
            for words, value in zip(properties, record, strict=True):
                is_list = words[0] == "list"
                codes += (
                    PLY_CODES[words[1]] + PLY_CODES[words[2]] * len(value) if is_list else PLY_CODES[words[0]]
                )
                values += [len(value), *value] if is_list else [value]
            order = ">" if "big" in form else "<"
            body.append(line(*values).encode() if form == "ascii" else struct.pack(order + codes, *values))
    return "\n".join([*header, "end_header\n"]).encode() + b"".join(body)


def as_ply(vertices, polygons, form="ascii"):
    points = ("vertex", "double x, double y, double z", np.asarray(vertices).tolist())
    return ply(form, points, ("face", "list uchar int vertex_indices", [[each] for each in polygons]))
