import io
import struct

import laspy
import lazrs
import numpy as np
import pytest
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct, WktCoordinateSystemVlr

import viewer
from tests.formats.memory_cap import load_capped
from tests.formats.models.plain_models import load, refusal
from tests.formats.mutation import assert_survives_mutation

COUNT = 200
METRIC = 'PROJCS["UTM",GEOGCS["WGS 84",UNIT["degree",0.0174532925199433]],UNIT["metre",1]]'
IN_FEET = METRIC.replace('"metre",1', '"foot",0.3048')


def survey(point_format=7, count=COUNT, records=()):
    header = laspy.LasHeader(point_format=point_format)
    header.scales, header.offsets = [0.001] * 3, [637_000, 5_648_000, 0]
    header.add_extra_dims(
        [
            laspy.ExtraBytesParams("wind", "3f4"),
            laspy.ExtraBytesParams("depth", "i2", scales=[0.01], offsets=[-5]),
        ]
    )
    header.vlrs.extend(records)
    data, rng = laspy.LasData(header), np.random.default_rng(0)
    data.xyz = rng.uniform(0, 900, (count, 3)) + header.offsets
    data.intensity, data.classification = rng.integers(0, 60_000, count), rng.integers(0, 20, count)
    data.wind, data.depth = rng.normal(size=(count, 3)), rng.uniform(0, 9, count)
    return data


def stored(data, packed=False):
    file = io.BytesIO()
    data.write(file, do_compress=packed)
    return file.getvalue()


@pytest.mark.parametrize(("point_format", "name"), [(0, "a.las"), (3, "a.LAZ"), (7, "a.laz"), (10, "a.las")])
def test_every_digit_and_dimension_is_kept(tmp_path, point_format, name):
    data = survey(point_format, 40_000)
    scene = load(tmp_path, name, stored(data, name.lower().endswith("z")))
    mesh = scene.shapes[0]
    assert np.array_equal(mesh.vertices, data.xyz) and mesh.colors is None and scene.up == (0, 0, 1)
    assert list(mesh.vertex_data) == list(data.point_format.dimension_names)[3:]
    for field, values in mesh.vertex_data.items():
        assert np.array_equal(values, data[field]) and values.dtype == np.asarray(data[field]).dtype


@pytest.mark.parametrize("scale", [1, 256, 257])
def test_colours_of_either_depth(tmp_path, scale):
    data = survey()
    data.red, data.green = np.full(COUNT, 255 * scale), np.arange(COUNT) * scale
    mesh = load(tmp_path, "a.las", stored(data)).shapes[0]
    assert mesh.colors.values[7].tolist() == [255, 7, 0, 255] and mesh.vertex_data["green"][7] == 7 * scale


def test_chunks_of_unequal_size_as_in_copc(tmp_path):
    data = survey()
    packed = stored(data, True)
    fixed, variable = (lazrs.LazVlr.new_for_compression(7, 14, is_variable) for is_variable in (False, True))
    file = io.BytesIO()
    file.write(
        packed[: struct.unpack_from("<I", packed, 96)[0]].replace(fixed.record_data(), variable.record_data())
    )
    assert variable.record_data() in file.getvalue()
    compressor = lazrs.LasZipCompressor(file, variable)
    compressor.compress_chunks([part.tobytes() for part in np.split(data.points.array, [3, 150])])
    compressor.done()
    assert np.array_equal(load(tmp_path, "a.copc.laz", file.getvalue()).shapes[0].vertices, data.xyz)


@pytest.mark.parametrize(
    ("text", "unit", "notice"),
    [
        (METRIC, "m", ""),
        (IN_FEET, "ft", ""),
        (f'COMPD_CS["both",{IN_FEET},VERT_CS["height",UNIT["metre",1.0]]]', None, "its z is in m"),
        ('GEOGCS["WGS 84",UNIT["degree",0.0174532925199433]]', None, "degrees"),
    ],
)
def test_the_unit_of_well_known_text(tmp_path, text, unit, notice):
    scene = load(tmp_path, "a.las", stored(survey(records=[WktCoordinateSystemVlr(text)])))
    assert scene.unit == unit and notice in "".join(scene.notices) and bool(notice) == bool(scene.notices)


def test_the_unit_of_geotiff_keys(tmp_path):
    keys = GeoKeyDirectoryVlr()
    keys.geo_keys, keys.geo_keys_header.number_of_keys = [GeoKeyEntryStruct(3076, 0, 1, 9002)], 1
    assert load(tmp_path, "a.las", stored(survey(3, records=[keys]))).unit == "ft"


@pytest.mark.parametrize("packed", [False, True])
def test_broken_files_are_refused(tmp_path, packed):
    sound = stored(survey(), packed)

    def with_number(offset, code, number):
        return sound[:offset] + struct.pack(code, number) + sound[offset + struct.calcsize(code) :]

    assert "LASF" in refusal(tmp_path, "a.las", "1 2 3").cause
    for broken in (
        sound[:100],
        sound[:-2000],
        with_number(100, "<I", 2**32 - 1),
        with_number(243, "<I", 2**31),
    ):
        assert "cut short" in refusal(tmp_path, "a.las", broken).cause
    assert ("limit" if packed else "cut short") in refusal(
        tmp_path, "a.las", with_number(247, "<Q", 2**60)
    ).cause
    assert "scale" in refusal(tmp_path, "a.las", with_number(131, "<d", np.nan)).cause


@pytest.mark.parametrize(("point_format", "packed"), [(7, False), (7, True), (3, True)])
def test_a_mutated_file_opens_or_is_refused(tmp_path, point_format, packed):
    sound = stored(survey(point_format, 5, [WktCoordinateSystemVlr(METRIC)]), packed)
    assert_survives_mutation(tmp_path / "a.las", sound)


@pytest.mark.parametrize("point_format", [3, 7])
def test_no_declared_size_reaches_the_decoder_unchecked(tmp_path, point_format):
    sound = stored(survey(point_format, 3), True)
    paths = []
    for offset in range(sound.index(b"laszip encoded"), len(sound)):
        paths.append(tmp_path / f"{offset}.laz")
        paths[-1].write_bytes(sound[:offset] + b"\xf0" + sound[offset + 1 :])
    answers = load_capped(*paths)
    assert len(answers) == len(paths) and any("damaged" in answer for answer in answers)


def test_a_click_reads_the_point(tmp_path):
    data = survey()
    hit = viewer.Picker(load(tmp_path, "a.las", stored(data))).closest(data.xyz[31])
    assert hit.point == tuple(data.xyz[31]) and hit.face == 31 and hit.data["intensity"] == data.intensity[31]
