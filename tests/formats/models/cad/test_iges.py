import numpy as np
import pytest

import viewer
from tests.formats.models.cad.building import iges
from tests.formats.models.plain_models import load, refusal

AXIS = (-110, 1.0, 2.0, 0.0, 1.0, 2.0, 1.0)
TUBE = (AXIS, (-110, 5.25, 2.0, 0.0, 5.25, 2.0, 9.123456789012), (120, 1, 3, 0.0, 2 * np.pi))


def test_a_revolved_line_is_a_cylinder_in_the_files_unit(tmp_path):
    scene = load(tmp_path, "tube.igs", iges(*TUBE, unit="1,4HINCH"))
    assert (scene.paths, scene.unit, scene.notices) == (["tube"], "in", [])
    assert scene.shapes[0].vertices[:, 2].max() == 9.123456789012
    for surface in scene.shapes[0].cad_faces.surfaces:
        assert (surface.kind, surface.radius) == ("cylinder", 4.25)
        assert surface.point[:2] == pytest.approx((1, 2), abs=1e-12)


@pytest.mark.parametrize(("lift", "kind"), [(0.0, "plane"), (1.0, None)])
def test_a_spline_is_a_plane_only_if_it_is_flat(tmp_path, lift, kind):
    net = np.array([[0, 0, 0], [4, 0, 0], [0, 3, 0], [4, 3, lift]]).ravel().tolist()
    patch = (128, 1, 1, 1, 1, 0, 0, 1, 0, 0, *[0.0, 0.0, 1.0, 1.0] * 2, *[1.0] * 4, *net, 0.0, 1.0, 0.0, 1.0)
    scene = load(tmp_path, "a.iges", iges(patch, (110, 0.0, 0.0, 5.0, 1.0, 1.0, 5.0), unit="3,2HCM"))
    (mesh,) = scene.shapes
    assert scene.unit == "cm"
    assert [surface and surface.kind for surface in mesh.cad_faces.surfaces] == [kind]
    assert viewer.Picker(scene).cast((1e-3, 1e-3, 2), (0, 0, -1)).distance == pytest.approx(2, abs=1e-3)


@pytest.mark.parametrize(
    "untidy",
    [lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n", lambda text: text.replace("\n", "")],
)
def test_an_untidy_file_reads_as_a_clean_one(tmp_path, untidy):
    assert load(tmp_path, "a.IGS", untidy(iges(*TUBE))).bounds[1, 2] == 9.123456789012


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (iges(*TUBE)[:-200], "cut short"),
        ("solid part\n", "not an IGES file"),
        ("".join(np.delete(iges(*TUBE).splitlines(keepends=True), -3)), "fewer lines"),
        (iges((120, 77, 99, 0.0, 1.0)), "damaged|no surface"),
    ],
    ids=["cut", "other", "gap", "pointer"],
)
def test_a_fault_is_named(tmp_path, text, cause):
    assert any(words in refusal(tmp_path, "a.igs", text).cause for words in cause.split("|"))
