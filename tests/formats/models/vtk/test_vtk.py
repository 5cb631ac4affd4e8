import numpy as np
import pytest
import pyvista
from pyvista.examples import cells

import viewer
from tests.formats.models.plain_models import load, refusal
from tests.formats.mutation import assert_survives_mutation

LEGACY = """# vtk DataFile Version 3.0
units: mm
ASCII
DATASET UNSTRUCTURED_GRID
POINTS 5 double
0 0 0 1 0 0 0 1 0 0 0 1 1 1 1
CELLS 2 10
4 0 1 2 3
4 1 2 3 4
CELL_TYPES 2
10 10
POINT_DATA 5
SCALARS heat float
LOOKUP_TABLE default
0 1 2 3 4
SCALARS second int
LOOKUP_TABLE default
5 6 7 8 9
CELL_DATA 2
SCALARS heat int
LOOKUP_TABLE default
7 8
"""


def block():
    grid = pyvista.ImageData(dimensions=(4, 4, 4), origin=(10, 0, 0))
    grid.point_data["heat"], grid.cell_data["part"] = grid.points @ [1.0, 2, 3], np.arange(27) * 10
    return grid


def volume_of(mesh):
    corners = mesh.vertices[mesh.cells.tetrahedra]
    return np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).sum() / 6


@pytest.mark.parametrize(
    ("name", "cast"),
    [
        ("a.vti", "copy"),
        ("a.vtr", "cast_to_rectilinear_grid"),
        ("a.vts", "cast_to_structured_grid"),
        ("a.vtu", "cast_to_unstructured_grid"),
        ("a.vtk", "cast_to_unstructured_grid"),
    ],
)
def test_a_hit_names_the_cell_and_its_points(tmp_path, name, cast):
    getattr(grid := block(), cast)().save(tmp_path / name)
    scene = viewer.load(tmp_path / name)
    hit, mesh = viewer.Picker(scene).cast((11.25, 2.5, 9), (0, 0, -1)), scene.shapes[0]
    assert hit.face == 25 and set(hit.vertices) <= set(grid.get_cell(25).point_ids) and hit.front
    assert hit.data == pytest.approx({"heat": 25.25, "part": 250})
    assert len(mesh.triangles) == 108 and volume_of(mesh) == pytest.approx(27)
    centres = mesh.vertices[mesh.cells.tetrahedra].mean(axis=1)
    assert np.array_equal(grid.find_containing_cell(centres), mesh.cells.numbers)


@pytest.mark.parametrize(
    "kind",
    ["Wedge", "Pyramid", "Polyhedron", "QuadraticTetrahedron", "QuadraticHexahedron", "QuadraticWedge"],
)
def test_each_kind_of_cell_is_filled_and_keeps_its_numbers(kind):
    one = getattr(cells, kind)()
    grid = pyvista.merge([one.translate((3 * step, 0, 0)) for step in range(3)], merge_points=False)
    mesh = viewer.Mesh.of(grid)
    assert volume_of(mesh) == pytest.approx(abs(grid.volume), rel=1e-5)
    assert np.linalg.det(mesh.vertices[mesh.triangles]).sum() / 6 == pytest.approx(volume_of(mesh), rel=1e-5)
    for cell in range(3):  # Mid-side nodes among them.
        assert set(mesh.triangles[mesh.triangle_labels.faces == cell].flat) == set(
            grid.get_cell(cell).point_ids
        )


def test_a_left_handed_grid_shows_its_front():
    grid = block().cast_to_structured_grid()
    grid.points = grid.points * (-1, 1, 1)
    mesh = viewer.Mesh.of(grid)
    assert np.linalg.det(mesh.vertices[mesh.triangles]).sum() / 6 == pytest.approx(27)


def test_a_surface_with_strips_colours_and_text(tmp_path):
    surface = pyvista.Plane(i_resolution=2, j_resolution=2).triangulate().strip()
    surface.cell_data["RGB"] = np.full((surface.n_cells, 3), [255, 0, 51], np.uint8)
    surface.point_data["note"] = ["a"] * surface.n_points
    surface.save(tmp_path / "a.vtp")
    scene = viewer.load(tmp_path / "a.vtp")
    hit = viewer.Picker(scene).cast((0.1, 0.2, 1), (0, 0, -1))
    assert hit.color == pytest.approx((1, 0, 0.2, 1)) and hit.uv and hit.shading_normal and hit.data == {}
    assert len(scene.shapes[0].triangles) == 8 and "note" in scene.notices[0]
    corners = scene.shapes[0].vertices[scene.shapes[0].triangles]
    assert (
        len(set(np.sign(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2]))) == 1
    )


def test_a_legacy_file_as_saved_on_windows(tmp_path):
    scene = load(tmp_path, "a.VTK", LEGACY.replace("\n", "\r\n").encode("utf-8-sig"))
    mesh = scene.shapes[0]
    assert list(mesh.vertex_data) == ["heat", "second"] and mesh.face_data["heat (face)"].tolist() == [7, 8]
    assert scene.unit == "mm" and mesh.triangle_labels.faces.tolist() == [0, 0, 0, 1, 1, 1]
    assert mesh.with_data(face_data={"wear": [0.5, 2]}).face_data["wear"].tolist() == [0.5, 2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1 2 3", "not a VTK file"),
        (LEGACY[:-4], "cut short"),
        (LEGACY.removesuffix(" 8\n"), "cut short"),
        (LEGACY[: LEGACY.index("CELL_TYPES")], "cut short"),
        (LEGACY.replace("4 1 2 3 4", "4 1 2 3 400"), "index 400"),
        (LEGACY.replace("10 10", "10 12"), "cell 1"),
        (LEGACY.replace("POINTS 5", "POINTS 2000000000"), "limit"),
        ('<VTKFile type="ImageData"><ImageData WholeExtent="0 9999 0 9999 0 9999">', "limit"),
        ('<VTKFile type="PUnstructuredGrid">', "only lists others"),
        ('<VTKFile type="PolyData"><PolyData><Piece</VTKFile>', "cut short"),
    ],
    ids=range(10),
)
def test_broken_files_are_refused(tmp_path, content, cause):
    assert cause in refusal(tmp_path, "a.vtk", content).cause


def test_appended_data_that_ends_early_is_refused(tmp_path):
    content = """<VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="2"><Points>
    <DataArray type="UInt8" NumberOfComponents="3" format="appended" offset="0"/></Points></Piece></PolyData>
    <AppendedData encoding="raw">_\6\0\0\0abcdef</AppendedData></VTKFile>"""
    assert load(tmp_path, "a.vtp", content).shapes[0].vertices[1].tolist() == list(b"def")
    assert "cut short" in refusal(tmp_path, "a.vtp", content.partition("def")[0]).cause


def test_a_mutated_file_opens_or_is_refused(tmp_path):
    assert_survives_mutation(tmp_path / "a.vtk", LEGACY.encode(), rounds=6)


def test_a_missing_library_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("viewer.formats.common.extras.find_spec", lambda name: None)
    assert "[all]" in refusal(tmp_path, "a.vtk", LEGACY).cause


@pytest.mark.parametrize("handedness", [1, -1])
def test_curved_cells_of_either_handedness_have_no_wall_between_them(handedness):
    one = cells.QuadraticHexahedron()
    beside = one.points * (handedness, 1, 1) + (1 if handedness > 0 else 2, 0, 0)
    points, nodes = np.unique(np.vstack([one.points, beside]), axis=0, return_inverse=True)
    rows = nodes.reshape(2, 20)[:, one.get_cell(0).point_ids]
    mesh = viewer.Mesh.of(pyvista.UnstructuredGrid({pyvista.CellType.QUADRATIC_HEXAHEDRON: rows}, points))
    assert len(mesh.triangles) == 10 * 6 and viewer.check(mesh).counts["non_manifold"] == 0
