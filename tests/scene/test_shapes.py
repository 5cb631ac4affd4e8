import math
from collections import Counter

import numpy as np
import pytest

from viewer.scene.shapes import primitives as shapes

SOLIDS = [
    (shapes.box((1, 2, 3)), 6, (1, 2, 3)),
    (shapes.torus(2, 0.5), 2 * math.pi**2 * 2 * 0.5**2, (5, 1, 5)),
    (shapes.cylinder(2, 3), math.pi * 4 * 3, (4, 3, 4)),
    (shapes.cone(2, 3), math.pi * 4, (4, 3, 4)),
]


@pytest.mark.parametrize(("mesh", "volume", "size"), SOLIDS)
def test_solids_are_closed_centred_and_face_outward(mesh, volume, size):
    edges = Counter(
        (a, b) for row in mesh.triangles.tolist() for a, b in zip(row, row[1:] + row[:1], strict=True)
    )
    assert all(count == 1 and edges[b, a] == 1 for (a, b), count in edges.items())
    assert np.linalg.det(mesh.vertices[mesh.triangles]).sum() / 6 == pytest.approx(volume, rel=0.01)
    assert np.array_equal(mesh.bounds, np.outer([-0.5, 0.5], size))


@pytest.mark.parametrize("mesh", [solid[0] for solid in SOLIDS[1:]])
def test_smooth_normals_lie_near_the_faces_own(mesh):
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    flat = np.cross(b - a, c - a)
    flat /= np.linalg.norm(flat, axis=1, keepdims=True)
    assert np.einsum("nci,ni->nc", mesh.normals.values[mesh.normals.indices], flat).min() > 0.99


def test_a_box_is_six_quads_and_a_plane_faces_up():
    box, plane = shapes.box(), shapes.plane((2, 4))
    assert (len(box.vertices), len(box.triangles), box.triangle_labels.faces.max()) == (8, 12, 5)
    a, b, c = plane.vertices[plane.triangles[0]]
    assert np.cross(b - a, c - a).tolist() == [0, 8, 0]
