import numpy as np
import pytest
from PIL import Image

from tests.formats.models.plain_models import PLY_FORMATS, at_corners, load, numbered, ply, refusal

CORNERS = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
SQUARE = ("vertex", "float x, float y, float z", CORNERS)
INDICES = "list uchar int vertex_indices"
HALVES = ("face", INDICES, [[[0, 1, 2]], [[0, 2, 3]]])
every_form = pytest.mark.parametrize("form", PLY_FORMATS)


def mesh_of(folder, *arguments, **keywords):
    return load(folder, "a.ply", ply(*arguments, **keywords)).shapes[0]


@every_form
@pytest.mark.parametrize("count_type", ["uchar", "ushort", "int"])
def test_any_order_mixed_sizes_and_extra_properties(tmp_path, form, count_type):
    faces = [[7, [0, 1, 2, 3], [1.5], 2], [7, [3, 2, 1], [], 2]]
    scene = load(
        tmp_path,
        "a.ply",
        ply(
            form,
            (
                "face",
                f"short flags, list {count_type} uint vertex_index, list uchar double more, char last",
                faces,
            ),
            ("camera", "float view", [[1]]),
            (
                "vertex",
                "double z, uchar pad, uchar pad, float y, short x",
                [[z, 9, 9, y, x] for x, y, z in CORNERS],
            ),
        ),
    )
    assert scene.shapes[0].vertices.tolist() == CORNERS
    assert numbered(scene.shapes[0]) == [(0, [0, 1, 2]), (0, [0, 2, 3]), (1, [3, 2, 1])]
    assert scene.notices == [
        "These elements were skipped: camera.",
        "Lists of differing lengths were skipped: more.",
    ]


@every_form
def test_strips_keep_one_winding(tmp_path, form):
    strips = ("tristrips", "list int int vertex_indices", [[[0, 1, 3, 2, -1, 1, 2, 3, -1]], [[0, 1, 2]]])
    assert mesh_of(tmp_path, form, SQUARE, strips).triangles.tolist() == [
        [0, 1, 3],
        [3, 1, 2],
        [1, 2, 3],
        [0, 1, 2],
    ]


@every_form
def test_a_cloud_with_normals_uvs_and_dark_colours(tmp_path, form):
    declared = (
        "float x, float y, float z, float nx, float ny, float nz, float s, float t, uchar red, uchar green, "
    )
    vertex = ("vertex", declared + "uchar blue", [[1, 2, 3, 0, 0, 1, 0.5, 0.25, 1, 0, 1]])
    mesh = mesh_of(tmp_path, form, vertex, ("face", INDICES, []))
    assert mesh.points.tolist() == [0] and mesh.normals.values.tolist() == [[0, 0, 1]]
    assert mesh.uvs.values.tolist() == [[0.5, 0.25]]
    assert mesh.colors.values.tolist() == [[1, 0, 1, 255]] and mesh.colors.values.dtype == np.uint8


@every_form
@pytest.mark.parametrize(("kind", "full"), [("float", 1), ("float", 255), ("ushort", 65535)])
def test_face_colours_of_other_types(tmp_path, form, kind, full):
    faces = ("face", f"{INDICES}, {kind} red, {kind} green, {kind} blue", [[[0, 1, 2, 3], full, 0, 0]])
    assert at_corners(mesh_of(tmp_path, form, SQUARE, faces), "colors").tolist() == [[[1, 0, 0, 1]] * 3] * 2


@every_form
def test_corner_uvs_and_textures(tmp_path, form):
    Image.new("RGB", (1, 1), "red").save(tmp_path / "my map.png")
    faces = [[[0, 1, 2], [], 0], [[0, 2, 3], [1, 2, 3, 4, 5, 6], 1]]
    face = ("face", f"{INDICES}, list uchar float texcoord, int texnumber", faces)
    mesh = mesh_of(tmp_path, form, SQUARE, face, comments=["TextureFile gone.png", "TextureFile my map.png"])
    np.testing.assert_array_equal(at_corners(mesh, "uvs"), [[[np.nan] * 2] * 3, [[1, 2], [3, 4], [5, 6]]])
    assert mesh.triangle_labels.materials.tolist() == [0, 1] and mesh.materials[0].texture is None
    assert mesh.materials[1].texture.pixels.tolist() == [[[255, 0, 0, 255]]]


@every_form
def test_edges(tmp_path, form):
    mesh = mesh_of(tmp_path, form, SQUARE, ("edge", "int vertex1, int vertex2", [[0, 1], [3, 2]]))
    assert mesh.lines.tolist() == [[0, 1], [3, 2]] and len(mesh.points) == 0


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_binary_body_may_start_with_a_line_feed(tmp_path, line_end):
    head, mark, body = ply(PLY_FORMATS[1], ("vertex", "uchar x, uchar y, uchar z", [[10, 13, 10]])).partition(
        b"end_header\n"
    )
    scene = load(tmp_path, "a.ply", (head + mark).replace(b"\n", line_end) + body)
    assert scene.shapes[0].vertices.tolist() == [[10, 13, 10]]


def test_text_may_break_its_lines_anywhere_or_hold_spare_numbers(tmp_path):
    text = ply("ascii", SQUARE, HALVES)
    for changed, notices in ((text.replace(b"1 0\n", b"1 0 "), 0), (text.replace(b"0 0\n", b"0 0 9\n"), 1)):
        scene = load(tmp_path, "a.ply", changed)
        assert scene.shapes[0].vertices.tolist() == CORNERS and len(scene.notices) == notices
        assert scene.shapes[0].triangles.tolist() == [[0, 1, 2], [0, 2, 3]]


@pytest.mark.parametrize(("comment", "up"), [("scan", 1), ("Created by Blender", 2), ("SPACE=RAS", 2)])
def test_up(tmp_path, comment, up):
    assert load(tmp_path, "a.ply", ply("ascii", SQUARE, comments=[comment])).up[up] == 1


@every_form
def test_a_file_cut_anywhere_is_refused(tmp_path, form):
    content = ply(form, SQUARE, ("face", INDICES, [[[0, 1, 2]], [[0, 1, 2, 3]]])).removesuffix(b"\n")
    for length in range(1, len(content)):
        refusal(tmp_path, "a.ply", content[:length])


@pytest.mark.parametrize(
    ("old", "new", "cause", "line"),
    [
        (b"3 0 2 3", b"3 0 2 44", "44 is out of range", 15),
        (b"3 0 2 3", b"3 0 2 -1", "-1 is out of range", 15),
        (b"3 0 2 3", b"3 0 2 1.5", "1.5", 15),
        (b"3 0 1 2", b"4 0 1 2", "not the face", 14),
        (b"1 1 0", b"1 1", "not the vertex", 12),
        (b"1 1 0\n", b"1 1 0\n0 0 5 5 5\n", "more lines", 16),
        (b"float y", b"real y", "not understood", 5),
        (b"vertex 4", b"vertex -4", "not understood", 3),
        (b"float y", b"float why", "x, y and z", None),
    ],
)
def test_a_fault_is_refused_with_its_line(tmp_path, old, new, cause, line):
    error = refusal(tmp_path, "a.ply", ply("ascii", SQUARE, HALVES).replace(old, new))
    assert cause in error.cause and error.line == line


def test_a_binary_index_out_of_range_names_its_face(tmp_path):
    content = ply(PLY_FORMATS[2], SQUARE, ("face", INDICES, [[[0, 1, 2]], [[0, 1, -7]]]))
    assert "in face 1, the vertex index -7" in refusal(tmp_path, "a.ply", content).cause


def test_edges_with_other_properties_are_noted(tmp_path):
    scene = load(tmp_path, "a.ply", ply("ascii", SQUARE, ("edge", "int a, int b", [[0, 1]])))
    assert scene.notices == ["These elements were skipped: edge."]


@pytest.mark.parametrize(
    ("old", "new", "notices"),
    [
        (b"3 0 1 2\n", b"comment the faces\n3 0 1 2\nOBJ_INFO 1 2\n", []),
        (b"3 0 2 3\n", b"3 0 2 3\n3 1 2 3\n", ["Lines after the declared face records were skipped: 1."]),
        (b"3 0 1 2\n", b"0 0 1\n3 0 1 2\n", ["Lines after the declared vertex records were skipped: 1."]),
    ],
)
def test_comments_and_spare_rows_in_the_body(tmp_path, old, new, notices):
    scene = load(tmp_path, "a.ply", ply("ascii", SQUARE, HALVES).replace(old, new))
    assert (scene.shapes[0].triangles.tolist(), scene.notices) == ([[0, 1, 2], [0, 2, 3]], notices)
