import struct

import numpy as np
import pytest

import viewer
from tests.formats.models.plain_models import refusal
from tests.formats.mutation import assert_survives_mutation

pye57 = pytest.importorskip("pye57")
libe57 = pye57.libe57

POINTS = np.random.default_rng(0).uniform(-5, 5, (70_000, 3)).astype(np.float32)
CARTESIAN = dict(zip(("cartesianX", "cartesianY", "cartesianZ"), POINTS.T.astype(float), strict=True))


def write_fields(path, columns):
    """One scan with any fields, which pye57's own writer does not offer."""
    with pye57.E57(str(path), "w") as writer:
        file, count = writer.image_file, len(next(iter(columns.values())))
        file.extensionsAdd("nor", "http://www.libe57.org/E57_NOR_surface_normals.txt")
        prototype, buffers = libe57.StructureNode(file), libe57.VectorSourceDestBuffer()
        for name, values in columns.items():
            if values.dtype.kind == "f":
                prototype.set(name, libe57.FloatNode(file, 0.0))
            else:
                prototype.set(name, libe57.IntegerNode(file, 0, 0, int(np.iinfo(values.dtype).max)))
        scan, points = (
            libe57.StructureNode(file),
            libe57.CompressedVectorNode(file, prototype, libe57.VectorNode(file, True)),
        )
        scan.set("points", points)
        writer.data3d.append(scan)
        for name, values in columns.items():
            buffers.append(libe57.SourceDestBuffer(file, name, values, count, True, True))
        stream = points.writer(buffers)
        stream.write(count)
        stream.close()
    return path


@pytest.fixture
def small(tmp_path):
    return write_fields(
        tmp_path / "small.e57", {name: values[:4].copy() for name, values in CARTESIAN.items()}
    )


def test_each_scan_has_its_pose_and_its_numbers(tmp_path):
    invalid = (np.arange(len(POINTS)) % 3).astype(np.int8)
    columns = {name: values.copy() for name, values in CARTESIAN.items()} | {"intensity": POINTS[:, 0].copy()}
    with pye57.E57(str(tmp_path / "a.e57"), "w") as file:
        file.write_scan_raw(columns, name="hall")
        file.write_scan_raw(
            columns | {"cartesianInvalidState": invalid},
            name="yard",
            rotation=np.array([0.5**0.5, 0, 0, 0.5**0.5]),
            translation=np.array([665_187.522077, 5_648_349.895035, 0]),
        )
    scene = viewer.load(tmp_path / "a.e57")
    assert list(scene.names) == ["hall", "yard"] and scene.unit == "m"
    assert np.array_equal(scene.shapes[0].vertices, POINTS)
    assert np.array_equal(np.isnan(scene.shapes[1].vertices[:, 0]), invalid != 0)
    x, y, z = POINTS[69_000].tolist()
    hit = viewer.Picker(scene).closest(place := (665_187.522077 - y, 5_648_349.895035 + x, z))
    assert (hit.object, hit.vertices, hit.local_point, hit.data) == (
        "yard",
        (69_000,),
        (x, y, z),
        {"intensity": x},
    )
    assert hit.point == pytest.approx(place, abs=1e-8, rel=0)


def test_spherical_coordinates_deep_colours_normals_and_other_fields(tmp_path):
    columns = {
        "sphericalRange": np.array([2.0, 3.0]),
        "sphericalAzimuth": np.array([np.pi / 2, 0]),
        "sphericalElevation": np.array([0, np.pi / 2]),
        "timeStamp": np.array([1e9 + 0.125, 0]),
        "rowIndex": np.array([300, 1], np.uint16),
        **{f"color{name}": np.array([65_535, 13_107], np.uint16) for name in ("Red", "Green", "Blue")},
        **{f"nor:normal{axis}": np.full(2, float(axis == "Z")) for axis in "XYZ"},
    }
    mesh = viewer.load(write_fields(tmp_path / "a.e57", columns)).shapes[0]
    assert mesh.vertices == pytest.approx(np.array([[0, 2, 0], [0, 0, 3]]))
    assert mesh.colors.values[:, 0] == pytest.approx([1, 0.2]) and mesh.normals.values[0].tolist() == [
        0,
        0,
        1,
    ]
    assert mesh.vertex_data["timeStamp"][0] == 1e9 + 0.125 and mesh.vertex_data["rowIndex"].dtype == np.uint16


def test_broken_files_are_refused_and_left_alone(tmp_path, small):
    sound = small.read_bytes()
    assert "ASTM-E57" in refusal(tmp_path, "a.e57", "1 2 3").cause
    assert "cut short" in refusal(tmp_path, "a.e57", sound[:-1]).cause
    assert "checksum" in refusal(tmp_path, "a.e57", sound[:100] + b"!" + sound[101:]).cause
    assert (tmp_path / "a.e57").exists()


@pytest.mark.parametrize(
    "xml", [b'<!DOCTYPE e57Root SYSTEM "a.dtd"><e57Root/>', b'<e57Root x:schemaLocation="a b"/>']
)
def test_xml_that_names_another_file_never_reaches_the_library(tmp_path, xml):
    content = (struct.pack("<8sIIQQQQ", b"ASTM-E57", 1, 0, 1024, 48, len(xml), 1024) + xml).ljust(1024, b"\0")
    assert "another machine" in refusal(tmp_path, "a.e57", content).cause


def test_a_mutated_file_opens_or_is_refused(tmp_path, small):
    assert_survives_mutation(tmp_path / "a.e57", small.read_bytes(), rounds=12)
