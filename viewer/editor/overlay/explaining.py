"""A click's own numbers in the formulas of picking, with enough digits to work them through by hand."""

import math
from collections.abc import Iterable
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from viewer.editor.overlay.readout import Row, Scale
from viewer.picking.hits.hit import Hit
from viewer.picking.worked_tests import BarycentricTest, PlaneTest, SphereTest, narrow_phase
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.explanation import Explanation

_EDGES_IN_SCALE = 50
"""A triangle's corners get the digits of a model this many times its size, and its weights about four."""


class Step(NamedTuple):
    title: str
    formula: str
    rows: list[Row]


def steps_of(scene: Scene, explanation: "Explanation", hit: Hit | None) -> list[Step]:
    """For any crossing of the explained ray. Lengths are in the scene's own unit."""
    tests = narrow_phase(scene, explanation.origin, explanation.direction, hit)
    size = Scale.of(scene, hit).size
    if tests.plane and tests.barycentric:
        longest = max(math.dist(*ends) for ends in combinations(tests.plane.corners, 2))
        size = min(size, _EDGES_IN_SCALE * longest)
    scale, reach = Scale(size), abs(hit.distance) if hit else size
    ray = _ray_rows(explanation.origin, explanation.direction, scale, reach)
    steps = [Step("The ray", "p = o + t d", ray)]
    spheres = (*explanation.met, *explanation.missed)
    if bound := next((each for each in spheres if hit is None or each.object_id == hit.object_id), None):
        steps.append(_sphere_step(f"Sphere around {scene.names[bound.object_id]}", bound.test, scale, []))
    if sphere := tests.sphere:
        local = Scale(2 * sphere.radius)
        ray = _ray_rows(sphere.origin, sphere.direction, local, reach)
        steps.append(_sphere_step("The sphere, in its own coordinates", sphere, local, ray))
    if tests.plane:
        steps.append(_plane_step(tests.plane, scale))
    if tests.barycentric:
        steps.append(_barycentric_step(tests.barycentric, scale))
    return steps


def _ray_rows(origin: Iterable[float], direction: Iterable[float], scale: Scale, reach: float) -> list[Row]:
    # An error in d grows with the distance along the ray.
    per_length = Scale(scale.size / max(reach, 1e-9 * scale.size))
    return [("o", scale.numbers(origin)), ("d", per_length.numbers(direction))]


def _sphere_step(title: str, test: SphereTest, scale: Scale, ray: list[Row]) -> Step:
    along = Scale(scale.size / math.hypot(*test.direction))
    roots = " and ".join(map(along.number, test.roots)) or "no root: a miss"
    rows: list[Row] = [
        *ray,
        ("c", scale.numbers(test.centre)),
        ("r", scale.number(test.radius)),
        ("t", f"{along.number(test.middle)} ± √{test.discriminant:.7g}"),
        ("=", roots),
    ]
    return Step(title, "|o + t d − c|² = r²", rows)  # noqa: RUF001


def _plane_step(test: PlaneTest, scale: Scale) -> Step:
    digits = 7 + max(math.floor(math.log10(abs(test.distance) / scale.size or 1)), 0)
    rows: list[Row] = [
        *((name, scale.numbers(corner)) for name, corner in zip("abc", test.corners, strict=False)),
        ("n", Scale(math.hypot(*test.normal)).numbers(test.normal)),
        ("t", f"{test.numerator:z.{digits}g} / {test.denominator:.{digits}g}"),
        ("=", scale.number(test.distance)),
    ]
    formula = "t = n·(a−o) / n·d"  # noqa: RUF001
    if len(test.corners) == 1:
        return Step("Plane of the section", formula, rows)
    return Step("Plane of the triangle", f"{formula},  n = (b−a)×(c−a)", rows)  # noqa: RUF001


def _barycentric_step(test: BarycentricTest, scale: Scale) -> Step:
    shares = Scale(test.denominator)
    rows: list[Row] = [("p", scale.numbers(test.point))]
    for name, numerator, weight in zip("uvw", test.numerators, test.weights, strict=True):
        rows.append((name, f"{shares.number(numerator)} / {shares.number(test.denominator)} = {weight:z.5f}"))
    return Step("Barycentric weights", "u = n·((b−p)×(c−p)) / n·n", rows)  # noqa: RUF001
