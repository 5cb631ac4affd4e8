import json

import numpy as np
import pytest

import viewer
from tests.faults.damage import brute_force, damaged, ring
from viewer import Mesh
from viewer.cli import main
from viewer.scene.faults.checking import check
from viewer.scene.shapes.cad_faces import CadFaces
from viewer.scene.shapes.material import V_DOWN, V_UP, Material, Texture
from viewer.scene.shapes.topology import Labels

CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T * 2.0 - 1
SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
STRIP = (
    np.array([[x, y, 0] for x in range(4) for y in range(2)], float),
    [[0, 2, 3, 1], [2, 4, 5, 3], [4, 6, 7, 5]],
)


def found(*arguments, **more):
    """The kinds that a mesh has, with their faces."""
    (entry,) = check(Mesh(*arguments, **more)).objects
    return {kind: getattr(entry, kind) for kind, count in entry.counts.items() if count}


@pytest.mark.parametrize("welded", [True, False])
@pytest.mark.parametrize("quads", [True, False])
def test_damaged_meshes_match_a_brute_force(quads, welded):
    for seed in range(12):
        vertices, polygons, turned = damaged(seed, quads, welded)
        vertices = vertices.astype(np.float32) if seed % 3 == 0 else vertices
        expected = brute_force(vertices, polygons)
        expected["flipped"] = sorted(turned - set(expected["duplicate"]))
        assert found(vertices, polygons) == {kind: faces for kind, faces in expected.items() if faces}, seed


def test_a_closed_shell_must_face_out_however_few_faces_do():
    assert found(CORNERS, SIDES) == {}
    assert found(CORNERS, SIDES[:, ::-1]) == {"flipped": [0, 1, 2, 3, 4, 5]}
    assert found(CORNERS, [SIDES[0], *SIDES[1:, ::-1]]) == {"flipped": [1, 2, 3, 4, 5]}


def test_a_cavity_faces_in_and_a_shell_beside_it_does_not():
    nested = np.vstack([CORNERS, CORNERS / 2])
    hollow = np.vstack([SIDES, SIDES[:, ::-1] + 8])
    assert found(nested, hollow) == found(nested, np.vstack([SIDES, SIDES + 8])) == {}
    assert found(nested, hollow[:, ::-1]) == {"flipped": list(range(12))}
    assert found(np.vstack([CORNERS, CORNERS / 2 + 5]), hollow) == {"flipped": list(range(6, 12))}
    hollow[7] = hollow[7, ::-1].copy()
    assert found(nested, hollow) == {"flipped": [7]}


def test_of_two_solids_that_share_an_edge_one_may_be_inside_out():
    vertices = np.vstack([CORNERS, CORNERS + np.array([2, 2, 0])])
    assert found(vertices, np.vstack([SIDES, SIDES + 8])) == {"non_manifold": [1, 3, 6, 8]}
    assert found(vertices, np.vstack([SIDES, SIDES[:, ::-1] + 8]))["flipped"] == list(range(6, 12))


def test_on_an_open_surface_the_lesser_area_is_flipped():
    vertices, (a, b, c) = STRIP
    assert "flipped" not in found(vertices, [a[::-1], b[::-1], c[::-1]])
    assert found(vertices, [a[::-1], b, c])["flipped"] == [0]
    assert found(vertices, [a[::-1], b])["flipped"] == [1]
    stretched = np.where(vertices == 3, 9, vertices)
    assert found(stretched, [a, b, c[::-1]])["flipped"] == [0, 1]


def test_a_moebius_strip_is_flipped_at_its_seam_alone():
    turns = np.arange(20) * 2 * np.pi / 20
    middle = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    across = 0.2 * (np.cos(turns / 2)[:, None] * middle + np.outer(np.sin(turns / 2), (0, 0, 1)))
    vertices = np.stack([middle - across, middle + across], axis=1).reshape(-1, 3)
    quads = [[at, at + 2, at + 3, at + 1] for at in range(0, 38, 2)] + [[38, 1, 0, 39]]
    assert found(vertices, quads)["flipped"] == [19]


def test_a_back_to_back_double_is_a_duplicate_and_no_more():
    assert found(CORNERS, np.vstack([SIDES, SIDES[:, ::-1]])) == {"duplicate": list(range(6, 12))}
    vertices, quads = STRIP
    assert found(vertices, [quads[0], quads[0][::-1]]) == {"open": [0], "duplicate": [1]}


def test_a_polygons_own_triangles_are_not_judged():
    repeated = [[*SIDES[0], SIDES[0, 3]], *SIDES[1:]]
    assert found(CORNERS, repeated) == {}
    # Two quads that share two edges, and may be split into the same triangle.
    vertices = np.vstack([CORNERS, (-1.2, 0, 0)])
    for turn in range(4):
        halves = [np.roll([0, 1, 3, 8], turn), np.roll([3, 2, 0, 8], turn)]
        assert found(vertices, [*halves, *SIDES[1:]]) == {}


def test_a_thin_face_is_not_degenerate_but_a_needle_and_a_lost_corner_are():
    vertices = np.array([[0, 0, 0], [1, 0, 0], [0.5, 1e-5, 0], [0.3, 0, 0], [np.nan, 0, 0]]) + 1e6
    assert found(vertices, [[0, 1, 2]]) == {"open": [0]}
    assert found(vertices, [[0, 1, 3], [0, 2, 4], [2, 2, 2]]) == {"degenerate": [0, 1, 2]}
    assert found(CORNERS * 1e-9, SIDES) == {}


def test_a_needle_closes_a_t_junction():
    vertices = np.vstack([CORNERS, CORNERS[:2].mean(axis=0)])
    faces = [[0, 8, 1, 3, 2], *SIDES[1:]]
    assert found(vertices, faces) == {"open": [0, 2]}
    assert found(vertices, [*faces, [0, 1, 8]]) == {"degenerate": [6]}


def test_cad_faces_with_one_outline_are_no_duplicates():
    vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    triangles, labels = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]], np.array([0, 1, 1, 1])
    cone = {"triangle_labels": Labels(labels), "cad_faces": CadFaces(labels, (None, None))}
    assert found(vertices, triangles, **cone) == {}
    assert found(vertices, [triangles[0], *np.fliplr(triangles[1:])], **cone) == {"flipped": [1]}


def test_uvs_are_judged_by_the_image_or_else_by_most_of_the_surface():
    vertices, quads = STRIP
    uvs, image = vertices[:, :2] / 3, np.zeros((2, 2, 4), np.uint8)

    def uv_faults(quads, uvs, image_from_uv=None):
        materials = (Material(texture=Texture(image, image_from_uv)),) if image_from_uv else ()
        faults = found(vertices, quads, uvs=uvs, materials=materials)
        return faults.get("flipped_uv", []), faults.get("collapsed_uv", [])

    assert uv_faults(quads, uvs, V_UP) == uv_faults(quads, uvs) == uv_faults(quads, uvs * (1, -1)) == ([], [])
    assert uv_faults(quads, uvs, V_DOWN) == ([0, 1, 2], [])
    assert uv_faults([*quads[:2], quads[2][::-1]], uvs, V_UP) == ([], [])
    uvs[6:, 0], uvs[:2] = 0.5, uvs[2:4]
    assert uv_faults(quads, uvs, V_UP) == ([2], [0])
    uvs[6:] = np.nan
    assert uv_faults(quads, uvs, V_UP) == ([], [0])


def test_primitives_close_each_other_and_keep_their_own_numbers():
    vertices, triangles = ring(4, 4)
    triangles[25] = triangles[25][::-1]
    labels = Labels(np.r_[:20, :12], primitives=np.repeat([0, 1], [20, 12]))
    soup = Mesh(vertices[triangles].reshape(-1, 3), np.arange(96).reshape(-1, 3), triangle_labels=labels)
    faults = check(soup)
    assert [(each.primitive, each.flipped) for each in faults.objects] == [(0, []), (1, [5])]
    assert sum(faults.counts.values()) == 1


def test_each_instance_is_listed_and_a_mirror_flips_nothing():
    scene, mesh = viewer.Scene(), Mesh(CORNERS, [SIDES[0, ::-1], *SIDES[1:]])
    scene.add(mesh, "left")
    right = scene.add(mesh, "right", transform=np.diag([-1, 1, 1, 1]))
    scene.add(viewer.Sphere(1))
    scene.add(Mesh(CORNERS))
    scene.remove(scene.add(mesh))
    right.visible = False
    assert [(each.path, each.flipped) for each in check(scene).objects] == [("left", [0]), ("right", [0])]
    assert [each.object_id for each in check(right).objects] == [right.id]


def test_the_command_prints_the_same_and_fails_on_request(tmp_path, capsys):
    vertices, polygons, _ = damaged(3, quads=True, welded=False)
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in vertices.tolist()]
    lines += [f"f {' '.join(str(corner + 1) for corner in polygon)}" for polygon in polygons]
    (path := tmp_path / "ring.obj").write_text("\n".join(lines))
    assert main(["check", str(path), "--json"]) == 0
    (entry,) = json.loads(capsys.readouterr().out)["objects"]
    expected = found(vertices, polygons)
    assert {kind: entry[kind] for kind in expected} == expected
    assert main(["check", str(path), "--fail-on", "flipped_uv"]) == 0
    assert f"{len(expected['flipped'])} flipped" in capsys.readouterr().out
    assert main(["check", str(path), "--fail-on", "collapsed-uv,Flipped"]) == 2
    assert main(["check", str(path), "--fail-on", "any"]) == 2
    assert main(["check", str(path), "--fail-on", "holes"]) == 1
    assert "non_manifold" in capsys.readouterr().err


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("start", range(6))
def test_a_doubled_hexagon_may_share_any_triangles_with_its_original(start, step):
    vertices, quads = ring(quads=True)
    hexagons = [
        [a, b, c, e, f, d] for (a, b, c, d), (_, _, e, f) in zip(quads[::2], quads[1::2], strict=True)
    ]
    copies = [np.roll(each, start).tolist()[::step] for each in hexagons[::5]]
    expected = list(range(len(hexagons), len(hexagons) + len(copies)))
    assert found(vertices, hexagons + copies) == {"duplicate": expected}
