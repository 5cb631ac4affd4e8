import struct

import lzf
import numpy as np
import pypcd4
import pytest

import viewer
from tests.formats.models.plain_models import load, refusal
from tests.formats.mutation import assert_survives_mutation

COUNT = 40
POINTS = (np.arange(3 * COUNT).reshape(-1, 3) / 4).astype(np.float32)
ORANGE = np.full(COUNT, 0xFF8010, np.uint32)
ENCODINGS = [pypcd4.Encoding.ASCII, pypcd4.Encoding.BINARY, pypcd4.Encoding.BINARY_COMPRESSED]


def written(path, encoding):
    columns = [*POINTS.T, ORANGE, np.arange(COUNT) - 5]
    types = [np.float32] * 3 + [np.uint32, np.int16]
    pypcd4.PointCloud.from_points(columns, ("x", "y", "z", "rgb", "label"), types).save(path, encoding)
    return path


def header(fields, sizes, types, count, data, more=""):
    return f"FIELDS {fields}\nSIZE {sizes}\nTYPE {types}\n{more}POINTS {count}\nDATA {data}\n".encode()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding(tmp_path, encoding):
    mesh = viewer.load(written(tmp_path / "a.pcd", encoding)).shapes[0]
    assert np.array_equal(mesh.vertices, POINTS) and mesh.colors.values[3].tolist() == [255, 128, 16, 255]
    assert list(mesh.vertex_data) == ["label"] and mesh.vertex_data["label"].dtype == np.int16
    assert mesh.vertex_data["label"][0] == -5


def test_text_keeps_every_digit_and_the_numbers_of_points_after_a_gap(tmp_path):
    color = float(ORANGE.view(np.float32)[0])
    rows = f"nan nan nan 0 0\r\n665187.522077  5648349.895035\t2 {color:.8g} 1700000000123456789\r\n"
    scene = load(
        tmp_path, "a.pcd", header("x y z rgb t", "4 4 4 4 8", "F F F F U", 2, "ascii") + rows.encode()
    )
    hit = viewer.Picker(scene).closest((0, 0, 0))
    assert hit.point == (665187.522077, 5648349.895035, 2) and hit.face == 1
    assert hit.data == {"t": 1700000000123456789} and hit.color == (1, 128 / 255, 16 / 255, 1)


def test_padding_and_vectors(tmp_path):
    flow = POINTS[:, :2] * 2
    start = header("x y z _ flow _", "4 4 4 1 4 1", "F F F U F U", COUNT, "binary", "COUNT 1 1 1 4 2 4\n")
    body = np.column_stack([POINTS, POINTS[:, 0], flow, POINTS[:, 0]]).tobytes()
    assert {"flow": flow.tolist()} == {
        name: values.tolist()
        for name, values in load(tmp_path, "a.pcd", start + body).shapes[0].vertex_data.items()
    }
    plain = POINTS.T.tobytes() + flow.tobytes()
    packed = lzf.compress(plain, 2 * len(plain))
    start = header("x y z flow", "4 4 4 4", "F F F F", COUNT, "binary_compressed", "COUNT 1 1 1 2\n")
    mesh = load(tmp_path, "a.pcd", start + struct.pack("<II", len(packed), len(plain)) + packed).shapes[0]
    assert np.array_equal(mesh.vertex_data["flow"], flow)


@pytest.mark.parametrize("encoding", ["ascii", "binary", "binary_compressed"])
def test_what_is_only_declared_is_refused(tmp_path, encoding):
    content = header("x y z", "4 4 4", "F F F", 2_000_000_000, encoding) + b"1 2 3\n"
    assert "cut short" in refusal(tmp_path, "a.pcd", content).cause


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_mutated_file_opens_or_is_refused(tmp_path, encoding):
    assert_survives_mutation(tmp_path / "a.pcd", written(tmp_path / "a.pcd", encoding).read_bytes())
