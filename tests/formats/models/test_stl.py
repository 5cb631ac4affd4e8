import numpy as np
import pytest

from tests.formats.models.plain_models import as_ascii_stl, as_binary_stl, load, numbered, refusal

FACET = np.eye(3)
TWO = [FACET, FACET + 1]


def test_binary_may_start_with_solid(tmp_path):
    scene = load(tmp_path, "a.stl", as_binary_stl(TWO, b"solid outer loop vertex SPACE=LPS"))
    assert scene.shapes[0].vertices.tolist() == np.concatenate(TWO).tolist()
    assert (scene.names, scene.up, scene.space) == (["a"], (0, 0, 1), "LPS")


def test_each_solid_is_an_object_and_numbers_run_through_the_file(tmp_path):
    names = ["vertex facet #1", "", "vertex facet #1"]
    scene = load(
        tmp_path, "a.stl", as_ascii_stl([], "none") + b"".join(as_ascii_stl(TWO, name) for name in names)
    )
    assert scene.names == ["vertex facet #1", "a", "vertex facet #1"] and scene.notices == []
    assert numbered(scene[1].shape) == [(2, [6, 7, 8]), (3, [9, 10, 11])]


@pytest.mark.parametrize(
    ("old", "new"), [(b"\n", b" "), (b"end", b"end "), (b"0 0 1\n o", b"nan nan nan\n o")]
)
def test_other_layouts(tmp_path, old, new):
    scene = load(tmp_path, "a.stl", as_ascii_stl(TWO, "part").replace(old, new))
    assert scene.names == ["part"] and scene.notices == []
    assert scene.shapes[0].vertices.tolist() == np.concatenate(TWO).tolist()


@pytest.mark.parametrize(
    ("header", "spares", "colors"),
    [
        (b"", [0x8000 | 31 << 10, 0], [[255, 0, 0, 255], [204, 204, 204, 255]]),
        (b"COLOR=\x01\x02\x03\xff", [31, 0x8000], [[255, 0, 0, 255], [1, 2, 3, 255]]),
    ],
)
def test_facet_colours(tmp_path, header, spares, colors):
    mesh = load(tmp_path, "a.stl", as_binary_stl(TWO, header, spares)).shapes[0]
    assert mesh.colors.values[::3].tolist() == colors


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (as_binary_stl(TWO) + bytes(70), "70 bytes"),
        (b" " * 80 + bytes(4) + as_binary_stl(TWO)[84:], "declares no facets"),
        (as_ascii_stl(TWO).rpartition(b"endsolid")[0], "no endsolid"),
    ],
)
def test_a_careless_end_gives_a_notice(tmp_path, content, notice):
    scene = load(tmp_path, "a.stl", content)
    assert len(scene.shapes[0].triangles) == 2 and notice in scene.notices[0]


def test_a_file_cut_anywhere_in_a_facet_is_refused(tmp_path):
    binary, text = as_binary_stl(TWO, b"solid"), as_ascii_stl(TWO)
    for length in range(1, len(binary)):
        refusal(tmp_path, "a.stl", binary[:length])
    for length in range(text.rindex(b"facet normal") + 1, text.rindex(b"endfacet") + len("endface")):
        refusal(tmp_path, "a.stl", text[:length])


@pytest.mark.parametrize(
    ("new", "cause", "line"),
    [
        (b"vertex 2.0 1.0", "needs 3 numbers", 11),
        (b"vertex 2 000.0 1.0 1.0", "needs 3 numbers", 11),
        (b"vertex 2.0 one 1.0", "'one' is not a number", 11),
        (b"", "fewer than three", 9),
    ],
)
def test_a_fault_is_refused_with_its_line(tmp_path, new, cause, line):
    error = refusal(tmp_path, "a.stl", as_ascii_stl(TWO).replace(b"vertex 2.0 1.0 1.0", new))
    assert cause in error.cause and error.line == line
