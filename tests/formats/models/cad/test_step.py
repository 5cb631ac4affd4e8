import sys

import numpy as np
import pytest

import viewer
from tests.formats.models.cad.building import CORNERS, SIDES, Step
from tests.formats.models.placed import world_vertices


def load(folder, text, encoding="utf-8"):
    (path := folder / "model.stp").write_text(text, encoding)
    return viewer.load(path)


@pytest.mark.parametrize(("unit", "encoding"), [("mm", "utf-8"), ("in", "utf-8-sig")])
def test_an_assembly_keeps_its_unit_its_digits_and_its_faces(tmp_path, unit, encoding):
    scene = load(tmp_path, Step(inches=unit == "in").text(), encoding)
    assert scene.paths == ["stack", "stack/wedge", "stack/high"]
    assert (len(scene.shapes), scene.unit, scene.up, scene.notices) == (1, unit, (0, 0, 1), [])
    mesh = scene.shapes[0]
    assert mesh.triangle_labels.faces.tolist() == [0, 1, 2, 3]
    for corners, side in zip(mesh.vertices[mesh.triangles].tolist(), SIDES, strict=True):
        assert set(map(tuple, corners)) == {CORNERS[corner] for corner in side}
    assert world_vertices(scene["high"])[:, 2].min() == 20.3 + 0.3


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:2000], "cut short"),
        (lambda text: "solid part\n", "not a STEP file"),
        (lambda text: text.replace("CLOSED_SHELL(", "(("), "damaged|no surface"),
    ],
)
def test_a_fault_is_named(tmp_path, damage, cause):
    with pytest.raises(viewer.LoadError, match=cause):
        load(tmp_path, damage(Step(inches=False).text()))


def test_without_the_extra_the_message_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cascadio", None)
    with pytest.raises(viewer.LoadError, match=r'pip install "\.\[all\]"'):
        load(tmp_path, Step(inches=False).text())


def test_an_inch_may_be_given_as_a_bare_number(tmp_path):
    scene = load(tmp_path, Step(inches=True, measure="25.4").text())
    assert scene.unit == "in" and scene.shapes[0].vertices.max() == CORNERS[1][0]


def test_a_part_with_a_curve_keeps_its_name_and_its_surfaces(tmp_path):
    scene = load(tmp_path, Step().with_curve().text())
    assert scene.paths == [
        "stack",
        "stack/wedge",
        "stack/wedge/wedge curves",
        "stack/high",
        "stack/high/high curves",
    ]
    assert [surface.kind for surface in scene["high"].shape.cad_faces.surfaces] == ["plane"] * 4


@pytest.mark.parametrize("inches", [False, True])
@pytest.mark.parametrize("colors", [None, [(1, 0, 0), (0, 1, 0), (1, 0, 0)]])
def test_faces_keep_their_exact_surfaces_whatever_their_colours(tmp_path, colors, inches):
    step = Step(inches, solid=lambda step: step.frustum(3.3, 3.3, 7))
    (mesh,) = load(tmp_path, (step.paint(colors) if colors else step).text()).shapes
    side, bottom, top = mesh.cad_faces.surfaces
    assert (side.kind, side.radius, side.point, abs(side.axis[2])) == ("cylinder", 3.3, (0, 0, 0), 1)
    assert (bottom.axis, top.axis, top.point) == ((0, 0, -1), (0, 0, 1), (0, 0, 7))
    assert (mesh.vertices[mesh.triangles[mesh.cad_faces.of_triangle == 2], 2] == 7).all()
    assert len(mesh.materials) == (2 if colors else 0)
    assert all(material.double_sided is None for material in mesh.materials)
    assert mesh.with_data({"height": mesh.vertices[:, 2]}).cad_faces is mesh.cad_faces
    assert mesh.with_vertices(mesh.vertices * 2).cad_faces is None


def test_a_cone_widens_from_its_apex(tmp_path):
    cone = (
        load(tmp_path, Step(solid=lambda step: step.frustum(2, 5, 6)).text()).shapes[0].cad_faces.surfaces[0]
    )
    assert (cone.kind, cone.axis) == ("cone", (0, 0, 1))
    assert (*cone.point, np.tan(cone.half_angle)) == pytest.approx((0, 0, -4, 0.5), abs=1e-12)


def test_parts_in_other_files_are_placed_in_the_assemblys_unit(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "Pair é.STP").write_text(Step(part_file="../wedges.step").text())
    (tmp_path / "wedges.step").write_text(Step().text())
    scene = load(tmp_path, Step(part_file="C:\\\\job\\\\parts\\\\pair \\X2\\00E9\\X0\\.stp").text())
    lowest = sorted(world_vertices(part)[:, 2].min() - 0.3 for part in scene if part.shape)
    assert lowest == pytest.approx(np.array([0, 1, 1, 1, 2, 2, 2, 3]) * 20.3)
    assert (len(scene.shapes), len(scene.files), scene.notices) == (1, 3, [])


def test_a_part_file_in_inches_is_converted(tmp_path):
    (tmp_path / "inch.stp").write_text(Step(inches=True).text())
    scene = load(tmp_path, Step(part_file="inch.stp").text())
    assert np.ptp(scene.shapes[0].vertices[:, 1]) == pytest.approx(7.5 * (1 if scene.unit == "in" else 25.4))
    assert scene.unit == "mm"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.stp", "gone.stp is missing"), ("model.stp", "contains itself"), ("a.jt", "not STEP")],
)
def test_an_assembly_with_no_readable_part_names_the_file(tmp_path, name, cause):
    with pytest.raises(viewer.LoadError, match=cause):
        load(tmp_path, Step(part_file=name).text())
