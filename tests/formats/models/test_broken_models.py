"""Seeded mutations of each plain format, and the limits, under a cap on memory."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from tests.formats.memory_cap import load_capped
from tests.formats.models import plain_models as models
from tests.formats.models.plain_models import TRIANGLE, ply
from tests.formats.mutation import assert_survives_mutation
from viewer.formats.common import limits
from viewer.geometry.ear_clipping import MAX_CONCAVE_CORNERS

OUTLINE = [[0, 0, 0], [2, 0, 0], [2, 2, 0], [1, 2, 0], [1, 1, 0], [0, 1, 0]]
OBJ = b"""mtllib lib.mtl
v 0 0 0 1 0 0\nv 2 0 0\nv 2 2 0\nv 1 2 0\nv 1 1 0\nv 0 1 0.5e-1 # six
vt 0 0\nvt 1 1\nvn 0 0 1
g a\nusemtl paint\nf 1/1/1 2/2/1 3/2/1\nf 2 3 4 5 \\\n 6 1
o b\nusemtl bare\nf -1//1 -2//1 -3//1 -4//1\nl 1 2 3\no c\np 1 2\n"""
MTL = b"newmtl paint\nKd 1 0.5 0\nd 0.5\nmap_Kd -s 2 2 1 -clamp on a.png\nmap_d b.png\nnewmtl bare\nTr 0.1\n"
ELEMENTS = (
    (
        "vertex",
        "float x, float y, float z, float red, float green, float blue",
        [[*v, 1, 0, 0] for v in OUTLINE],
    ),
    (
        "face",
        "list uchar int vertex_indices, list uchar float texcoord, int texnumber",
        [[[0, 1, 2], [0, 0, 1, 0, 1, 1], 0], [[1, 2, 3, 4, 5, 0], [], 0]],
    ),
    ("edge", "int vertex1, int vertex2", [[0, 1]]),
)
STRIPS = ("tristrips", "list int int vertex_indices", [[[0, 1, 2, 3, -1, 3, 4, 5]]])
FACETS = np.reshape(OUTLINE, (2, 3, 3))
SAMPLES = {
    "a.obj": OBJ,
    "a.off": b"COFF\n4 2 0\n0 0 0 1 0 0 1\n2 1 0 0 1 0 1\n0 2 0 0 0 1\n1 1 0\n4 0 1 2 3 255 0 0\n3 0 1 2\n",
    "text.stl": models.as_ascii_stl(FACETS, "one") + models.as_ascii_stl(FACETS[:1], "two"),
    "binary.stl": models.as_binary_stl(FACETS, b"solid COLOR=abcd", [31, 0x8000]),
    "mixed.ply": models.as_ply(OUTLINE, [[0, 1, 2], [0, 1, 2, 3]], "binary_little_endian"),
    **{f"{form}.ply": ply(form, *ELEMENTS, comments=["TextureFile a.png"]) for form in models.PLY_FORMATS},
    **{f"strips {form}.ply": ply(form, ELEMENTS[0], STRIPS) for form in models.PLY_FORMATS[:2]},
}


@pytest.fixture
def folder(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "a.png")
    Image.new("L", (4, 1), 128).save(tmp_path / "b.png")
    (tmp_path / "lib.mtl").write_bytes(MTL)
    return tmp_path


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mutated_model_opens_or_is_refused(folder, name):
    assert models.load(folder, name, SAMPLES[name]).notices == []
    assert_survives_mutation(folder / name, SAMPLES[name])


@pytest.mark.parametrize("name", ["lib.mtl", "a.png"])
def test_a_mutated_companion_does_no_harm(folder, name):
    (folder / "a.obj").write_bytes(OBJ)
    assert_survives_mutation(folder / name, (folder / name).read_bytes(), rounds=80, opened=folder / "a.obj")


def test_what_is_only_declared_is_never_allocated(tmp_path):
    binary = models.as_ply(OUTLINE, [[0, 1, 2]], "binary_little_endian")
    wide = b"ply\nformat ascii 1.0\nelement vertex 99999\n" + b"property float x\n" * 30_000 + b"end_header\n"
    angles = np.linspace(0, 6, MAX_CONCAVE_CORNERS + 1)
    star = np.c_[np.cos(angles), np.sin(angles), 0 * angles] * (1 + np.arange(len(angles))[:, None] % 2)
    files = {
        "vertices.ply": (binary.replace(b"vertex 6", b"vertex 2000000000"), "cut short"),
        "faces.ply": (binary.replace(b"face 1", b"face " + b"9" * 30), "cut short"),
        "list.ply": (binary.replace(b"uchar int", b"uint int")[:-13] + b"\xff" * 16, "cut short"),
        "text.ply": (models.as_ply(OUTLINE, []).replace(b"vertex 6", b"vertex 2000000000"), "cut short"),
        "wide.ply": (wide + b"0\n" * 99_999, "not the vertex"),
        "blanks.ply": (
            b"ply\nformat ascii 1.0\ncomment unit" + b" " * 10**6 + b".\nend_header\n",
            "no vertices",
        ),
        "a.stl": (b" " * 80 + b"\xff" * 4 + bytes(50), "cut short"),
        "a.off": (b"OFF\n2000000000 2000000000 0\n0 0 0\n", "cut short"),
        "size.off": (b"OFF\n1 1 0\n0 0 0\n2000000000 0 0 0\n", "lacks"),
        "index.obj": (f"{TRIANGLE}f 1 2 2000000000\n".encode(), "out of range"),
        "star.obj": (models.as_obj(star, [range(len(star))]), "past the limit"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    for answer, (_, cause) in zip(
        load_capped(*(tmp_path / name for name in files)), files.values(), strict=True
    ):
        assert answer.startswith("refused") and cause in answer


@pytest.mark.parametrize("side", [20_000, 100_000])
def test_a_vast_image_is_skipped_unread(folder, side):
    image = (folder / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + image[24:29]
    (folder / "a.png").write_bytes(image[:12] + header + struct.pack(">I", zlib.crc32(header)) + image[33:])
    (folder / "a.obj").write_bytes(OBJ)
    (answer,) = load_capped(folder / "a.obj")
    assert answer.startswith("opened") and "past the limit" in answer


def test_too_many_objects_are_refused(folder, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OBJECTS", 2)
    assert "limit of 2 objects" in models.refusal(folder, "a.obj", OBJ).cause
