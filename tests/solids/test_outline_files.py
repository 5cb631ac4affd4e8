from xml.etree import ElementTree

import numpy as np
import pytest

import viewer
from tests.solids.samples import block, inverted, soup


def frame_scene(unit):
    """A hollow block, and an open sheet beside it."""
    scene = viewer.Scene()
    tube = block((10, 20, 0), (18, 26, 8)), inverted(block((11, 21, 1), (14, 23, 7)))
    scene.add(soup(*tube), 'tube <&"é>\n;')
    scene.add(soup(block((20, 20, 0), (22, 22, 8))[2:]), "sheet")
    scene.unit, scene.sections = unit, [viewer.Section((3, 3, 4), (0, 0, 1))]
    return scene


@pytest.mark.parametrize("unit, millimetres", [(None, 1), ("mm", 1), ("in", 25.4), ("µm", 1e-3)])
def test_svg_is_at_true_scale_and_upright(tmp_path, unit, millimetres):
    viewer.save_outline(frame_scene(unit), tmp_path / "cut.SVG")
    root = ElementTree.parse(tmp_path / "cut.SVG").getroot()
    assert [f"{each}mm" for each in root.get("viewBox").split()[2:]] == [
        root.get("width"),
        root.get("height"),
    ]
    assert [path[0].text for path in root] == ['tube <&"é>;', "sheet"]
    assert [path.get("d").count("Z") for path in root] == [2, 0]
    outer, hole = (
        np.array([word.split(",") for word in loop.split() if "," in word], float) / millimetres
        for loop in root[0].get("d").split("Z")[:2]
    )
    assert np.ptp(outer, axis=0) == pytest.approx((8, 6))
    assert hole.min(axis=0) - outer.min(axis=0) == pytest.approx((1, 3))


@pytest.mark.parametrize("unit, code, factor", [(None, 0, 1), ("in", 1, 1), ("m", 6, 1), ("µm", 4, 1e-3)])
def test_dxf_keeps_the_models_coordinates(tmp_path, unit, code, factor):
    import ezdxf

    viewer.save_outline(frame_scene(unit), tmp_path / "cut.dxf")
    document = ezdxf.readfile(tmp_path / "cut.dxf")
    assert document.units == code and not document.audit().has_errors
    lines = list(document.modelspace())
    assert [(line.dxf.layer, line.closed) for line in lines] == [("tube _&_é__", True)] * 2 + [
        ("sheet", False)
    ]
    corners = np.array(sorted(lines[0].get_points("xy"))) / factor
    assert corners == pytest.approx(np.array([(10, 20), (10, 26), (18, 20), (18, 26)]))


def test_what_cannot_be_written(tmp_path):
    scene = frame_scene("mm")
    with pytest.raises(viewer.SaveError, match=r"\.svg or \.dxf"):
        viewer.save_outline(scene, tmp_path / "cut.pdf")
    scene.sections = [viewer.Section((0, 0, 99), (0, 0, 1))]
    with pytest.raises(viewer.SaveError, match="cuts no surface"):
        viewer.save_outline(scene, tmp_path / "cut.svg")
    assert not list(tmp_path.iterdir())
