import numpy as np
import pytest
import trimesh

import viewer
from tests.features.parts import (
    BUSHING,
    Posed,
    arc,
    bushing,
    extruded,
    grid,
    resampled,
    revolved,
    rounded_rectangle,
)
from viewer.geometry.fitting.surfaces import AnalyticSurface
from viewer.geometry.transforms import rotation, scaling, translation
from viewer.scene.shapes.cad_faces import CadFaces
from viewer.scene.shapes.topology import Labels

STORES = {
    "float64": (np.asarray, 1e-9),
    "float32": (np.float32, 1e-4),
    "four decimals": (lambda vertices: vertices.round(4), 3e-3),
}
NOISE = 0.02


def check(part, feature, expected, tolerance):
    for name, value in expected.items():
        world = (
            part.world(*value) if name == "point" else part.pose[:3, :3] @ value if name == "axis" else value
        )
        assert getattr(feature, name) == pytest.approx(world, abs=tolerance), (name, feature)


@pytest.mark.parametrize(("sides", "steps"), [(13, 3), (24, 4), (64, 8), (360, 30)])
@pytest.mark.parametrize("store", STORES)
def test_each_face_of_a_tessellated_bushing_is_exact(sides, steps, store):
    part = Posed(*revolved(bushing(steps), sides), seed=sides, soup=True, store=STORES[store][0])
    for (radius, z), expected in BUSHING.values():
        angle = 2 * np.pi * (part.random.integers(sides) + 0.1) / sides
        feature = part.feature(radius * np.cos(angle), radius * np.sin(angle), z)
        check(part, feature, expected, STORES[store][1])
        assert feature.exact and abs(feature.axis @ part.pose[:3, 2]) == pytest.approx(1)


@pytest.mark.parametrize("steps", [3, 4, 9, 40])
@pytest.mark.parametrize("depth", [20, 7])
def test_fillets_end_where_the_flat_sides_begin(steps, depth):
    vertices, faces = extruded(rounded_rectangle(40, depth, 3, steps), 5)
    for angle in np.radians([2, 40, 88]):
        part = Posed(vertices, faces, seed=steps, store=np.float32)
        fillet = part.feature(17 + 3 * np.cos(angle), depth / 2 - 3 + 3 * np.sin(angle), 2)
        check(part, fillet, {"kind": "cylinder", "radius": 3, "length": 5, "sweep_degrees": 90}, 1e-3)
        assert len(fillet.faces) == 2 * steps
    check(part, part.feature(0, depth / 2, 1), {"kind": "plane", "area": 170, "extent": (34, 5)}, 1e-3)
    check(part, part.feature(20, 0, 1), {"kind": "plane", "area": 5 * (depth - 6)}, 1e-3)
    check(part, part.feature(0, 0, 5), {"kind": "plane", "extent": (40, depth), "point": (0, 0, 5)}, 1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_spheres_tori_and_pointed_cones(seed):
    ball, ring = (
        trimesh.creation.icosphere(2 + seed, 7),
        trimesh.creation.torus(9, 2, 20 + 9 * seed, 14 + seed),
    )
    for vertices, faces, expected in (
        (ball.vertices, ball.faces, {"kind": "sphere", "radius": 7, "point": (0, 0, 0), "area": ball.area}),
        (*revolved(arc((0, 0), 7, -90, 90, 12), 20), {"kind": "sphere", "radius": 7, "concave": False}),
        (ring.vertices, ring.faces, {"kind": "torus", "radius": 9, "minor_radius": 2, "area": ring.area}),
        (*revolved([(4, 0), (0, 4)], 30), {"kind": "cone", "cone_degrees": 90, "point": (0, 0, 4)}),
    ):
        for _ in range(4):
            part = Posed(vertices, faces, seed=seed, soup=True)
            check(part, part.feature(*np.random.default_rng(_).normal(0, 6, 3)), expected, 1e-5)


def test_a_capsule_is_a_cylinder_between_two_spheres():
    part = Posed(*revolved(arc((0, 0), 3, -90, 0, 6) + arc((0, 8), 3, 0, 90, 6), 24))
    check(part, part.feature_on_profile(3, 4), {"kind": "cylinder", "radius": 3, "length": 8}, 1e-9)
    check(part, part.feature_on_profile(3, 8.3), {"kind": "sphere", "radius": 3, "point": (0, 0, 8)}, 1e-9)


@pytest.mark.parametrize("sides", [4, 6, 8])
def test_the_flats_of_a_nut_are_planes(sides):
    part = Posed(*extruded(arc((0, 0), 5, 0, 360, sides)[:-1], 3))
    assert len((feature := part.feature(4, 1, 1)).faces) == 2 and feature.kind == "plane"


def test_a_flat_on_a_shaft_is_no_part_of_the_cylinder():
    part = Posed(*extruded(arc((0, 0), 5, 20, 340, 40), 9))
    assert part.feature(5, 0, 4).kind == "plane"
    assert len((shaft := part.feature(-5, 0, 4)).faces) == 80 and shaft.radius == pytest.approx(5)


def test_vertices_on_the_facets_do_not_shrink_a_hole():
    vertices, faces = trimesh.remesh.subdivide(*trimesh.remesh.subdivide(*revolved(bushing(4), 16)))
    part = Posed(vertices, faces)
    check(part, bore := part.feature_on_profile(5, 9), BUSHING["bore"][1], 1e-9)
    assert len(bore.faces) == 32 * 16


@pytest.mark.parametrize("damage", ["inside out", "partly flipped", "doubled"])
def test_a_hole_is_a_hole_however_its_faces_are_wound(damage):
    vertices, faces = revolved(bushing(4), 24)
    flipped = np.where(np.arange(len(faces))[:, None] % 3 == 0, faces[:, ::-1], faces)
    faces = {"inside out": faces[:, ::-1], "partly flipped": flipped, "doubled": np.vstack([faces, faces])}[
        damage
    ]
    part = Posed(vertices, faces)
    for place, expected in BUSHING.values():
        check(part, part.feature_on_profile(*place), expected, 1e-9)


def freeform_shapes(fineness):
    u, v = np.meshgrid(*[np.linspace(-10, 10, 16 * fineness)] * 2)
    ball, turn = (
        trimesh.creation.icosphere(1 + int(np.log2(2 * fineness))),
        np.linspace(0, 6.28, 24 * fineness),
    )
    heights = np.linspace(-9, 9, 16 * fineness)
    yield grid(np.dstack([u, v, 2 * np.sin(u / 3) * np.cos(v / 4)]))
    yield grid(np.dstack([u, v, u * v / 12]))
    yield ball.vertices * (6, 8, 11), ball.faces
    yield revolved(np.column_stack([6 + 2 * np.sin(heights / 2), heights]), 24 * fineness)
    yield grid(np.dstack(np.broadcast_arrays(9 * np.cos(turn)[:, None], 5 * np.sin(turn)[:, None], heights)))


@pytest.mark.parametrize(("fineness", "noise"), [(1, 0), (3, 0), (12, 0), (6, NOISE / 4)])
def test_what_fits_nothing_is_freeform(fineness, noise):
    for number, (vertices, faces) in enumerate(freeform_shapes(fineness)):
        part = Posed(vertices, faces, noise=noise, store=np.float32)
        found = [part.feature(*vertices[row]) for row in part.random.integers(len(vertices), size=10)]
        assert [each.kind for each in found] == ["freeform"] * 10, number


@pytest.mark.parametrize("is_cloud", [False, True], ids=["scan", "cloud"])
@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_bushing_is_fitted_within_a_quarter_of_the_noise(seed, is_cloud):
    vertices, faces = revolved(resampled(bushing(24), 0.3), 260)
    part = Posed(vertices, None if is_cloud else faces, seed, NOISE)
    for name, (place, expected) in BUSHING.items():
        feature = part.feature_on_profile(*place)
        assert (feature.kind, feature.exact) == (expected["kind"], False), name
        assert 0.85 * NOISE < feature.rms < 1.15 * NOISE
        if feature.kind == "cylinder":
            assert feature.radius == pytest.approx(expected["radius"], abs=NOISE / 4)
            assert np.linalg.norm(np.cross(feature.point - part.world(0, 0, 0), part.pose[:3, 2])) < NOISE / 4
        elif feature.kind == "plane":
            assert abs((feature.point - part.world(*expected["point"])) @ part.pose[:3, 2]) < NOISE / 4
        elif feature.kind == "cone":
            assert feature.cone_degrees == pytest.approx(expected["cone_degrees"], abs=0.2)
        else:
            assert feature.minor_radius == pytest.approx(4, abs=NOISE)


@pytest.mark.parametrize("seed", range(4))
def test_a_coarse_part_with_noisy_vertices(seed):
    part = Posed(*revolved([(5, 0), (20, 0), (20, 20), (5, 20), (5, 0)], 96), seed, NOISE / 4)
    check(part, part.feature_on_profile(5, 9), {"kind": "cylinder", "radius": 5}, NOISE / 16)
    check(part, part.feature_on_profile(12, 20), {"kind": "plane", "axis": (0, 0, 1)}, NOISE / 16)


@pytest.mark.parametrize("seed", range(4))
def test_a_ball_in_a_cloud_with_strays(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(8000, 3))
    points *= 6 / np.linalg.norm(points, axis=1, keepdims=True)
    points[:200] *= random.uniform(1, 1.3, (200, 1))
    part = Posed(points, None, seed, NOISE)
    check(
        part,
        ball := part.feature(*points[-1]),
        {"kind": "sphere", "radius": 6, "point": (0, 0, 0)},
        NOISE / 4,
    )
    assert len(ball.faces) > 7600


def test_features_follow_their_object_and_serve_its_instances():
    scene, mesh = viewer.Scene(), viewer.Mesh(*revolved(bushing(4), 24))
    part, picker = scene.add(mesh), viewer.Picker(scene)

    def bore():
        return picker.feature_at(picker.cast(part.world_from_object[:3] @ (0, 0, 9, 1), (0.1, 1, 0)))

    first = bore()
    part.transform = translation((5e6, 4e6, 3)) @ rotation((0, 1, 0), 90) @ scaling((-2, 2, 2))
    assert bore().elements is first.elements and bore().concave
    assert (bore().radius, bore().area, *bore().point) == pytest.approx(
        (10, 4 * first.area, 5e6 + 20, 4e6, 3)
    )
    part.transform = scaling((2, 2, 3))
    assert (bore().radius, bore().length) == pytest.approx((10, 60))
    part.transform = scaling((1, 2, 1))
    assert bore().kind == "freeform"


def test_a_sphere_object_a_lone_triangle_and_a_lone_point():
    for shape, kind in (
        (viewer.Sphere(2), "sphere"),
        (viewer.Mesh(np.eye(3), [(0, 1, 2)]), "plane"),
        (viewer.Mesh([(1, 2, 3)]), "freeform"),
        (viewer.Mesh(np.eye(3), lines=[(0, 1)]), "line"),
    ):
        scene = viewer.Scene()
        scene.add(shape)
        picker = viewer.Picker(scene)
        assert picker.feature_at(picker.closest((3, 3, 3))).kind == kind


def test_the_halves_of_a_cad_hole_are_one_exact_feature():
    vertices, faces = revolved([(5, 0), (20, 0), (20, 20), (5, 20), (5, 0)], 12)
    centres = vertices[faces].mean(axis=1)
    in_bore = np.hypot(*centres.T[:2]) < 5
    of_triangle = np.where(in_bore, centres[:, 1] > 0, 2 + (np.ptp(vertices[faces][..., 2], axis=1) > 0))
    of_triangle[(of_triangle == 2) & (centres[:, 2] > 0)] = 4
    order = np.argsort(of_triangle, kind="stable")
    halves = [AnalyticSurface("cylinder", (0, 0, z), (0, 0, sign), 5.0) for z, sign in ((0, 1), (7, -1))]
    cad_faces = CadFaces(of_triangle[order], (*halves, None, None, None))
    mesh = viewer.Mesh(
        np.float32(vertices), faces[order], triangle_labels=Labels(of_triangle[order]), cad_faces=cad_faces
    )
    scene = viewer.Scene()
    scene.add(mesh)
    picker = viewer.Picker(scene)
    hole = picker.feature_at(picker.cast((0, 0, 19), (1, 0.1, 0)))
    assert (hole.radius, hole.point, hole.faces, hole.sweep_degrees, hole.rms) == (
        5,
        (0, 0, 10),
        (0, 1),
        360,
        0,
    )
    rim = picker.edge_at(picker.cast((5.01, 0.01, 99), (0, 0, -1)))
    assert (rim.kind, rim.radius) == ("circle", 5)
    # A face that the file gives only as a spline is fitted.
    assert picker.feature_at(picker.cast((99, 1, 9), (-1, 0, 0))).radius == pytest.approx(20)


@pytest.mark.parametrize("most_nodes", [10_000, 2000], ids=["whole", "thinned"])
def test_a_twig_is_no_part_of_the_ground_below_it(monkeypatch, most_nodes):
    monkeypatch.setattr("viewer.picking.features.graphs._MOST_NODES", most_nodes)
    random = np.random.default_rng(0)
    points = np.column_stack([random.uniform(0, 80, (6000, 2)), random.normal(0, NOISE, 6000)])
    points[:20, 2] = random.uniform(0.5, 3, 20)
    scene = viewer.Scene()
    scene.add(viewer.Mesh(points))
    picker = viewer.Picker(scene)
    for row in range(30):
        feature = picker.feature_at(picker.closest(points[row]))
        assert row in feature.faces and feature.kind == ("freeform" if row < 20 else "plane")
