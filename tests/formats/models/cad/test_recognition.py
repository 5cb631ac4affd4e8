import numpy as np
import pytest

from viewer.formats.models.cad import step_entities
from viewer.formats.models.cad.recognition import recognized

STEPS = np.linspace(0.2, 1.3, 9)
PROFILES = {
    "cylinder": (np.full(9, 3.0), STEPS, 3, 0),
    "cone": (STEPS * np.tan(0.4), STEPS, 0, 0),
    "sphere": (3 * np.cos(STEPS), 3 * np.sin(STEPS), 3, 0),
    "torus": (3 + np.cos(STEPS) / 2, np.sin(STEPS) / 2, 3, 0.5),
}


def revolved(radii, heights, stretch=1.0):
    x, y = np.outer(radii, np.cos(STEPS)), np.outer(radii, np.sin(STEPS))
    return np.dstack([x * stretch, y, np.outer(heights, np.ones(9))])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", PROFILES)
def test_a_patch_at_any_pose_gives_its_surface(kind, seed):
    rng = np.random.default_rng(seed)
    turn, origin = np.linalg.qr(rng.normal(size=(3, 3)))[0], rng.normal(size=3) * 50
    radii, heights, radius, minor_radius = PROFILES[kind]
    found = recognized((revolved(radii, heights) @ turn + origin).swapaxes(0, seed % 2))
    assert found.kind == kind
    assert (found.radius, found.minor_radius) == pytest.approx((radius, minor_radius), abs=1e-9)
    assert found.half_angle == pytest.approx(0.4 * (kind == "cone"))
    assert (turn @ (found.point - origin))[: 2 if kind == "cylinder" else 3] == pytest.approx(0, abs=1e-9)
    assert abs(turn[2] @ found.axis) == pytest.approx(1)


def test_what_is_only_nearly_simple_is_not_forced():
    assert recognized(revolved(*PROFILES["cylinder"][:2], stretch=1.001)) is None
    assert recognized(revolved(1 + STEPS**4, STEPS)) is None
    assert recognized(np.zeros((9, 9, 3))) is None
    assert recognized(revolved(*PROFILES["sphere"][:2]) * 1e307) is None


def test_a_rational_spline_in_step_is_a_cylinder():
    net = [(x, y, z) for z in (0.0, 3.0) for x, y in ((2.0, 0.0), (2.0, 2.0), (0.0, 2.0))]
    text = "".join(f"#{number} = CARTESIAN_POINT('',{point});\n" for number, point in enumerate(net, 11))
    weights = f"(1.,{0.5**0.5},1.)"
    text += "#9 = ( BOUNDED_SURFACE() B_SPLINE_SURFACE(1,2,((#11,#12,#13),\n(#14,#15,#16)),.UNSPECIFIED.,"
    text += ".F.,.F.,.F.) B_SPLINE_SURFACE_WITH_KNOTS((2,2),(3,3),(0.,3.),(0.,1.E+000),.UNSPECIFIED.)"
    text += f"RATIONAL_B_SPLINE_SURFACE(({weights},{weights})) REPRESENTATION_ITEM('') SURFACE() );\n"
    text += "#8=B_SPLINE_SURFACE_WITH_KNOTS('',1,1,((#11,#12),(#14,#15)),.U.,.F.,.F.,.F.,(2,2),(2,2),"
    text += "(0.,1.),(0.,1.),.U.);"
    patches = step_entities.spline_samples(text.encode(), step_entities.points_of(text.encode()))
    assert [(each.kind, each.radius) for each in map(recognized, patches)] == [("cylinder", 2), ("plane", 0)]
