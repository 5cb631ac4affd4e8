import numpy as np
import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.drawing.pictures import SIZE, scene_of, square
from viewer.drawing.batching import submeshes
from viewer.drawing.batching.batches import build_batches
from viewer.geometry.transforms import scaling
from viewer.scene.shapes.material import Material, Texture
from viewer.scene.style import Style


def ball(case):
    vertices, faces = bumpy_sphere(600)
    image = Texture(np.random.default_rng(0).integers(0, 255, (8, 8, 4), np.uint8))
    details = {
        "colours and normals": {"colors": np.abs(vertices).clip(0, 1), "normals": vertices},
        "texture": {"uvs": vertices[:, :2], "materials": [Material(texture=image)]},
        "field": {"vertex_data": {"value": vertices[:, 0]}},
        "labels": {"vertex_data": {"value": np.arange(len(vertices)) % 5}},
    }.get(case, {})
    scene = scene_of(viewer.Mesh(vertices, faces, **details))
    if "vertex_data" in details:
        scene.color_by("value")
    if case == "cut":
        scene.sections = [viewer.Section((0, 0, 0.4), (1, 0, 1))]
    if case == "ties":
        scene.add(scene[0].shape, transform=scaling((1, 1, 1)), color=(1, 0, 0))
    return scene


@pytest.mark.parametrize(
    "case", ["wireframe", "colours and normals", "texture", "field", "labels", "cut", "ties"]
)
def test_the_geometry_shader_draws_the_edges_that_the_attribute_does(case, monkeypatch):
    scene, style = ball(case), Style("wireframe" if case == "wireframe" else "edges")
    by_attribute = viewer.render(scene, size=SIZE, style=style).astype(int)
    assert np.abs(viewer.render(scene, size=SIZE) - by_attribute).mean() > 0.3
    monkeypatch.setattr(submeshes, "_MOST_WITH_EDGE_WEIGHTS", 0)
    assert "edge" not in build_batches(scene, style).batches[0].geometry.attributes
    assert np.abs(viewer.render(scene, size=SIZE, style=style) - by_attribute).mean() < 0.02


def test_polygons_keep_the_attribute_that_hides_their_diagonals(monkeypatch):
    monkeypatch.setattr(submeshes, "_MOST_WITH_EDGE_WEIGHTS", 0)
    assert "edge" in build_batches(scene_of(square()), Style("edges")).batches[0].geometry.attributes
