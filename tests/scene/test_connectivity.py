import gc
import weakref
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh

from viewer import Mesh
from viewer.scene.connectivity.adjacency import BOUNDARY, NON_MANIFOLD, UNUSED, adjacency_of
from viewer.scene.connectivity.creases import creases_of, smooth_patch

BOX = trimesh.creation.box()


def soup(vertices, faces, seed=0):
    corners = np.asarray(vertices)[np.random.default_rng(seed).permutation(faces)].reshape(-1, 3)
    return Mesh(corners, np.arange(len(corners)).reshape(-1, 3))


@pytest.mark.parametrize("seed", range(20))
def test_adjacency_of_random_triangles_matches_dictionaries(seed):
    rng = np.random.default_rng(seed)
    vertices, faces = rng.integers(0, 2, (14, 3)).astype(float), rng.integers(0, 14, (rng.integers(1, 30), 3))
    adjacency = adjacency_of(Mesh(vertices, faces))
    places, firsts, around = {}, {}, defaultdict(list)
    welded = [places.setdefault(tuple(each), row) for row, each in enumerate(vertices.tolist())]
    assert adjacency.welded.tolist() == welded
    for row, corners in enumerate(np.take(welded, faces).tolist()):
        if len(set(corners)) < 3:
            assert (adjacency.radial[row] == UNUSED).all() and (adjacency.twins[row] == UNUSED).all()
            continue
        assert adjacency.originals[row] == firsts.setdefault(frozenset(corners), row)
        for k in range(3):
            around[frozenset((corners[k], corners[(k + 1) % 3]))].append(3 * row + k)
    for half_edges in around.values():
        cycle = [half_edges[0]]
        while (following := adjacency.radial.flat[cycle[-1]]) != cycle[0]:
            cycle.append(following)
        assert sorted(cycle) == half_edges
        own = [each for each in half_edges if each // 3 in firsts.values()]
        expected = {1: [BOUNDARY], 2: own[::-1]}.get(len(own), [NON_MANIFOLD] * len(own))
        assert adjacency.twins.ravel()[own].tolist() == expected


@pytest.mark.parametrize(
    "faces",
    [BOX.faces, np.vstack([BOX.faces, BOX.faces[:, ::-1]]), np.vstack([BOX.faces[:5], BOX.faces[5:, ::-1]])],
    ids=["plain", "doubled", "partly flipped"],
)
def test_a_box_has_twelve_creases_however_it_is_stored(faces):
    mesh = soup(BOX.vertices, faces)
    creases = creases_of(mesh)
    assert (len(creases.sharp), len(creases.boundary), creases.edge_count) == (12, 0, 18)
    assert np.allclose(
        np.linalg.norm(np.diff(mesh.vertices[creases.segments(creases.sharp)], axis=1), axis=2), 1
    )
    assert len(smooth_patch(mesh, 3)) == len(faces) // 6
    assert len(smooth_patch(mesh, 3, 90)) == len(smooth_patch(mesh, 3, 180)) == len(faces)


def test_a_seam_of_rounding_is_closed_and_a_real_gap_is_not():
    corners = soup(BOX.vertices, BOX.faces).vertices
    for gap, open_edges in ((1e-7, 0), (1e-3, 36)):
        shaken = corners + np.random.default_rng(1).uniform(-gap, gap, corners.shape)
        assert len(creases_of(Mesh(shaken, np.arange(36).reshape(-1, 3))).boundary) == open_edges


def test_a_sliver_on_a_crease_does_not_join_its_two_sides():
    vertices = [(0, 0, 0), (2, 0, 0), (1, 0, 0), (1, 1, 0), (1, 0, -1)]
    mesh = Mesh(vertices, [(0, 1, 3), (1, 0, 2), (2, 0, 4), (1, 2, 4)])
    assert smooth_patch(mesh, 0).tolist() == [0, 1]
    assert len(creases_of(mesh).sharp) == 2


def test_pieces_and_corners_that_are_not_finite():
    vertices = np.vstack([BOX.vertices, BOX.vertices + 5, [np.nan] * 3])
    adjacency = adjacency_of(Mesh(vertices, np.vstack([BOX.faces, BOX.faces + 8, [0, 1, 16]])))
    assert adjacency.pieces.tolist() == [0] * 12 + [1] * 12 + [-1]
    assert adjacency.welded.tolist() == list(range(17))
    assert creases_of(Mesh(vertices)).edge_count == creases_of(Mesh((), ())).edge_count == 0


def test_one_build_serves_all_threads_and_data_and_goes_with_the_mesh():
    mesh = Mesh(BOX.vertices, BOX.faces)
    assert adjacency_of.cached(mesh) is None
    with ThreadPoolExecutor(4) as pool:
        (built,) = map(weakref.ref, set(pool.map(adjacency_of, [mesh] * 8)))
    assert adjacency_of.cached(mesh.with_data({"heat": np.arange(8)})) is built()
    assert adjacency_of.cached(mesh.with_vertices(mesh.vertices * 2)) is None
    del mesh
    gc.collect()
    assert built() is None
