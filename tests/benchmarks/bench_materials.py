"""Textured models beside F3D, what a material costs a frame, and the texture inset on a large mesh."""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import viewer
from tests.benchmarks import drawers, inputs
from tests.benchmarks.bench_drawing import time_file, to_picture
from tests.benchmarks.harness import OURS, Row, best_seconds, in_new_process
from tests.formats.models.gltf.building import Gltf
from viewer.editor.textures.picture import inset_picture
from viewer.picking.uvs.finding import find_in_image
from viewer.picking.uvs.layout import layout_of


def write_asset(path, triangles, material=None):
    """A ball. With no material given, it has five maps of 2,048 texels a side, as a game's hero asset has."""
    gltf, (vertices, faces) = Gltf(), inputs.bumpy_sphere(triangles)
    if material is None:
        for seed in range(5):
            coarse = np.random.default_rng(seed).integers(90, 255, (128, 128, 3), np.uint8)
            Image.fromarray(coarse).resize((2048, 2048)).save(data := io.BytesIO(), "JPEG", quality=90)
            image = gltf.add("images", bufferView=gltf.view(data.getvalue()), mimeType="image/jpeg")
            gltf.add("textures", source=image)
        keys = "normalTexture", "occlusionTexture", "emissiveTexture"
        material = {key: {"index": index} for index, key in enumerate(keys, 2)} | {
            "pbrMetallicRoughness": {
                "baseColorTexture": {"index": 0},
                "metallicRoughnessTexture": {"index": 1},
            },
            "emissiveFactor": [0.1, 0.1, 0.1],
        }
    normals = vertices / np.linalg.norm(vertices, axis=1, keepdims=True)
    attributes = {"NORMAL": gltf.accessor(normals), "TEXCOORD_0": gltf.accessor(0.5 + 0.5 * normals[:, :2])}
    positions = gltf.accessor(vertices, min=vertices.min(axis=0).tolist(), max=vertices.max(axis=0).tolist())
    gltf.node(
        gltf.primitive(positions, faces.ravel(), attributes, material=gltf.add("materials", **material))
    )
    gltf["scene"] = gltf.add("scenes", nodes=[0])
    return gltf.save(path)


def materials(options):
    """A model with five maps from file to picture, and frames with three kinds of material."""
    kinds = {
        "five maps": None,
        "matte": {"pbrMetallicRoughness": {"metallicFactor": 0}},
        "polished metal": {"pbrMetallicRoughness": {"roughnessFactor": 0.3}},
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, material in kinds.items():
            if options.only not in name:
                continue
            path, names = write_asset(Path(folder, "asset.glb"), 100_000, material), (OURS, "F3D")
            if material is None:
                best = np.min([[to_picture(each, path)[0] for each in names] for _ in range(2)], axis=0)
                yield Row(
                    f"File to picture: 100k triangles, {name}", "s", dict(zip(names, best, strict=True))
                )
            camera = viewer.load(path).opening_camera(drawers.SIZE)
            for work, ms in in_new_process(time_file, OURS, path, camera, (640, 360)).items():
                yield Row(f"{work}: 100k triangles, {name}", "ms", {OURS: ms})


def texels(options):
    """The texels of a whole view, and the inset's layout, picture and search, on a million triangles."""
    with tempfile.TemporaryDirectory() as folder:
        scene = viewer.load(write_asset(Path(folder, "asset.glb"), 1_000_000))
    picker, camera = viewer.Picker(scene), scene.opening_camera(drawers.SIZE)
    texture = scene.shapes[0].materials[0].texture
    layout, whole = layout_of(scene, texture.pixels), np.array([[0.0, 0], [1, 1]])
    calls = {
        "A view's hits with their texels": lambda: picker.pick_many(camera, drawers.SIZE).texels["normal"],
        "The UV layout": lambda: layout_of(scene, texture.pixels),
        "The whole inset": lambda: inset_picture("base_color", texture, False, layout, whole, (240, 240)),
        "The inset, enlarged": lambda: inset_picture(
            "base_color", texture, False, layout, 0.4 + whole / 30, (240, 240)
        ),
        "From a texel to the model": lambda: find_in_image(scene, texture.pixels, np.array([0.3, 0.6])),
    }
    for work, seconds in best_seconds(calls, 3).items():
        yield Row(f"{work}: 1M triangles", "ms", {OURS: 1e3 * seconds})


BENCHMARKS = {"materials": materials, "texels": texels}
