import numpy as np
import pytest

import viewer
from tests.drawing.pictures import FACING, SIZE, away_from_outlines, scene_of, square
from tests.formats.models.gltf.surfaces import UPRIGHT, Square, expected_texels, with_every_map
from viewer.drawing.batching.batches import build_batches
from viewer.scene.selection import Selection
from viewer.scene.shapes.material import Material, Texture
from viewer.scene.style import Style

BEHIND = viewer.Camera((0, 0, -5), ortho_height=2)
MIDDLE = 80, 120
TILTED = np.array([[[191, 170, 229, 255]]])
"""A normal map that leans to the right of its image, and less to its top."""


@pytest.fixture
def shown(easel):
    return lambda scene, camera=FACING, **style: easel.finished(scene, camera, Style(**style)).astype(int)


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("base_color", [0, 1, 2]),
        ("metallic", [2, 2, 2]),
        ("roughness", [1, 1, 1]),
        ("normal", [0, 1, 2]),
        ("occlusion", [0, 0, 0]),
        ("emissive", [0, 1, 2]),
    ],
)
def test_a_channel_shows_its_image_by_its_own_uv_set_transform_and_sampler(tmp_path, shown, name, stored):
    gltf, images = with_every_map()
    picture = shown(gltf.load(tmp_path), channel="normal_map" if name == "normal" else name)[:, 40:200]
    x, y = np.meshgrid((np.arange(160) + 0.5) / 80 - 1, 1 - (np.arange(160) + 0.5) / 80)
    image, columns, rows = expected_texels(x, y)[name]
    inner = away_from_outlines(columns + 100 * rows, 2) & (np.maximum(abs(x), abs(y)) < 0.96)
    assert inner.mean() > 0.3
    assert np.abs(picture - images[image][rows, columns][..., stored])[inner].max() <= 1


def test_factors_multiply_their_maps(tmp_path, shown):
    gltf = Square()
    grey = gltf.image([[[100, 200, 100, 128]]])
    pbr = {"metallicFactor": 0.5, "roughnessFactor": 0.25, "metallicRoughnessTexture": grey}
    material = {
        "pbrMetallicRoughness": pbr | {"baseColorTexture": grey, "baseColorFactor": [1, 1, 1, 0.5]},
        "occlusionTexture": grey | {"strength": 0.4},
        "emissiveFactor": [0.1, 0, 0],
        "alphaMode": "BLEND",
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 5}},
    }
    scene = gltf.square(material).load(tmp_path)
    wanted = {"metallic": 50, "roughness": 50, "occlusion": 255 - 0.4 * 155, "emissive": 188, "alpha": 64}
    assert {name: shown(scene, channel=name)[MIDDLE][0] for name in wanted} == pytest.approx(wanted, abs=1)
    assert not scene.notices


@pytest.mark.parametrize(
    ("given", "right", "up"),
    [
        ({}, (1, 0), (0, 1)),
        ({"normals": (0, 0, 1), "uvs": [UPRIGHT * (-1, 1)]}, (-1, 0), (0, 1)),
        ({"normals": (0, 0, 1), "uvs": [np.roll(UPRIGHT, 1, axis=0)]}, (0, 1), (-1, 0)),
        ({"normals": (0, 0, 1), "tangents": (0, 1, 0, 1)}, (0, 1), (-1, 0)),
        ({"normals": (0, 0, 1), "tangents": (1, 0, 0, -1)}, (1, 0), (0, -1)),
        ({"normals": (0, 0, 1), "tangents": (1, 0, 0, 1), "scale": [-1, 1, 1]}, (-1, 0), (0, 1)),
    ],
)
def test_a_normal_map_leans_the_normal_in_tangent_space_on_either_side(tmp_path, shown, given, right, up):
    gltf = Square()
    material = {"normalTexture": gltf.image(TILTED, scale=0.5), "doubleSided": True}
    scene = gltf.square(material, **given).load(tmp_path)
    x, y, z = (TILTED[0, 0, :3] / 127.5 - 1) * (0.5, 0.5, 1)
    normal = np.append(x * np.array(right) + y * np.array(up), z)
    for camera in (FACING, BEHIND):
        color = shown(scene, camera, channel="normals")[MIDDLE]
        assert color == pytest.approx(127.5 + 127.5 * normal / np.linalg.norm(normal), abs=1.5)


def test_specular_glossiness_looks_like_the_same_metal(tmp_path, shown):
    gold, gltf = [0.8, 0.5, 0.1], Square()
    glossy = {"diffuseFactor": [0, 0, 0, 1], "specularFactor": gold}
    glossy["specularGlossinessTexture"] = gltf.image([[[255, 255, 255, 153]]])
    old = gltf.square({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}).load(tmp_path)
    metal = Square().square({"pbrMetallicRoughness": {"baseColorFactor": [*gold, 1], "roughnessFactor": 0.4}})
    color = shown(old)[MIDDLE]
    assert color[0] > 130 and color == pytest.approx(shown(metal.load(tmp_path))[MIDDLE], abs=1)


def test_emission_adds_light_and_occlusion_takes_it(shown):
    def color(**material):
        return shown(scene_of(square(uvs=UPRIGHT, materials=[Material(**material)])))[MIDDLE]

    black = Texture(np.array([[[0, 0, 0, 255]]], np.uint8))
    assert color(occlusion_map=black).max() == 0
    assert color(occlusion_map=black, emissive=(0, 1, 0)).tolist() == [0, 255, 0]
    assert color(color=(0, 0, 1, 1), emissive=(0, 1, 0), unlit=True).tolist() == [0, 0, 255]
    without_uvs = square(materials=[Material(color=(0, 0, 0, 1), emissive=(1, 1, 1), emissive_map=black)])
    assert shown(scene_of(without_uvs))[MIDDLE].max() < 60


def test_untextured_parts_of_any_finish_share_one_batch(shown):
    scene = viewer.Scene()
    for step in range(6):
        plate = square(materials=[Material(metallic=1, roughness=step / 5)])
        scene.add(plate, transform=[[0.2, 0, 0, step / 2 - 1.25], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    assert len(build_batches(scene, Style()).batches) == 1
    assert shown(scene, channel="roughness")[80, 20::40, 0] == pytest.approx(range(0, 256, 51), abs=1)


def test_sides_are_blue_and_red_on_meshes_and_spheres(shown):
    assert [
        shown(scene_of(square()), each, channel="sides")[MIDDLE].argmax() for each in (FACING, BEHIND)
    ] == [2, 0]
    assert shown(scene_of(viewer.Sphere(1)), channel="sides")[MIDDLE].argmax() == 2
    assert shown(scene_of(viewer.Sphere(1)), channel="normals")[MIDDLE] == pytest.approx(
        (128, 128, 255), abs=2
    )


def test_the_checker_is_upright_in_either_convention_and_keeps_cut_outs(tmp_path, shown):
    gltf = Square()
    material = {"pbrMetallicRoughness": {"baseColorTexture": gltf.image([[[9, 9, 9, 255], [9, 9, 9, 0]]])}}
    halved = shown(gltf.square(material | {"alphaMode": "MASK"}).load(tmp_path), channel="uv_checker")
    whole = shown(scene_of(square(uvs=UPRIGHT * (1, -1) + (0, 1))), channel="uv_checker")
    assert whole[5:-5, 45:115].std() > 30
    assert np.abs(halved - whole)[5:-5, 45:115].mean() < 1
    assert halved[5:-5, 125:195].max() < 80 < whole[5:-5, 125:195].mean()


@pytest.mark.parametrize("background", ["dark", "light", "white"])
def test_the_grid_and_a_highlight_stand_out_on_each_background(easel, background):
    scene, camera = scene_of(viewer.Sphere(1)), viewer.Camera((3, 3, 4))
    plain = easel.finished(scene, camera, Style(background=background)).astype(int)
    grid = easel.finished(scene, camera, Style(background=background, grid=True))
    chosen = easel.finished(scene, camera, Style(background=background), Selection.of("object", 0))
    assert (plain[0, 0].mean() > 200) == (background != "dark")
    assert np.abs(grid - plain).max() > 15
    is_background = viewer.Picker(scene).pick_many(camera, SIZE).object_id < 0
    assert np.abs(chosen - plain)[is_background].max() > 100


def test_a_wrong_channel_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r"channel must be one of .*roughness.*, not 'shine'"):
        viewer.render(square(), channel="shine")


def test_pale_lines_and_wireframes_darken_on_a_light_background(shown):
    line = scene_of(viewer.Mesh([[-1, 0, 0], [1, 0, 0]], lines=[[0, 1]]), color=(1, 1, 1))
    assert shown(line).max() > 240
    assert shown(line, background="white").min() < 170
    assert shown(scene_of(square()), background="white", surface="wireframe").min() < 180
