"""Write, read, same numbers: for each format read here, however the file was saved."""

import numpy as np
import pytest

from tests.formats.models import plain_models as models
from tests.formats.models.plain_models import fans, load, numbered, random_model
from viewer.formats.models.scanning import text_file

TEXT = {"a.obj": models.as_obj, "a.off": models.as_off, "a.ply": models.as_ply}
UNTIDY = {
    "BOM": lambda text: b"\xef\xbb\xbf" + text,
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "tabs": lambda text: text.replace(b" ", b"\t"),
    "padding": lambda text: b"\n " + text.replace(b" ", b"   ").replace(b"\n", b" \n\n\t"),
    "no-break spaces": lambda text: text.replace(b"t ", b"t\xc2\xa0").replace(b"1 ", b"1\xc2\xa0"),
    "upper case": bytes.upper,
    "lower case": bytes.lower,
    "decimal commas": lambda text: text.replace(b".", b","),
    "no final newline": bytes.rstrip,
    "UTF-16": lambda text: text.decode().encode("utf-16"),
    "end mark of DOS": lambda text: text + b"\x1a",
}


@pytest.fixture(params=[2**19, 200], ids=["one block", "many blocks"])
def blocks(request, monkeypatch):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", request.param)


def assert_same(scene, vertices, polygons):
    assert scene.names == ["a"] and scene.notices == []
    assert scene.shapes[0].vertices.tobytes() == vertices.tobytes()
    assert numbered(scene.shapes[0]) == fans(polygons)


@pytest.mark.parametrize("name", TEXT)
def test_text(tmp_path, blocks, name):
    for seed in range(8):
        model = random_model(np.random.default_rng(seed), 3 + seed)
        assert_same(load(tmp_path, name, TEXT[name](*model)), *model)


@pytest.mark.parametrize("form", models.PLY_FORMATS[1:])
def test_binary_ply(tmp_path, form):
    for seed in range(12):
        model = random_model(np.random.default_rng(seed), 3 + seed % 4)
        assert_same(load(tmp_path, "a.ply", models.as_ply(*model, form)), *model)


def test_stl(tmp_path, blocks):
    for seed in range(6):
        corners = np.random.default_rng(seed).normal(size=(1 + 7 * seed, 3, 3))
        vertices, facets = corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3).tolist()
        assert_same(load(tmp_path, "a.stl", models.as_ascii_stl(corners)), vertices, facets)
        assert_same(load(tmp_path, "a.stl", models.as_binary_stl(corners)), vertices.astype("f4"), facets)


@pytest.mark.parametrize("change", UNTIDY)
def test_untidy_text(tmp_path, change):
    vertices, polygons = random_model(np.random.default_rng(0))
    for name, write in TEXT.items():
        assert_same(
            load(tmp_path, name.replace("o", "O"), UNTIDY[change](write(vertices, polygons))),
            vertices,
            polygons,
        )
    scene = load(tmp_path, "a.STL", UNTIDY[change](models.as_ascii_stl([vertices[:3]])))
    assert_same(scene, vertices[:3], [[0, 1, 2]])


@pytest.mark.parametrize("seed", range(8))
def test_obj_with_objects_materials_and_relative_indices(tmp_path, blocks, seed):
    rng = np.random.default_rng(seed)
    vertices, polygons = random_model(rng)
    # Far-apart rows take the other way of finding each object's vertices.
    vertices = np.concatenate([np.zeros((5000 * (seed == 0), 3)), vertices])
    polygons = [[row + 5000 * (seed == 0) for row in polygon] for polygon in polygons] + [
        [0, len(vertices) - 1, len(vertices) - 2]
    ]
    uvs = rng.random(vertices.shape)[:, :2]
    text = models.as_obj(vertices, []).decode() + "".join(models.line("vt", *uv) for uv in uvs[::-1].tolist())
    owners, materials = rng.integers(4, size=(2, len(polygons))).tolist()
    for polygon, owner, material in zip(polygons, owners, materials, strict=True):
        corners = [f"{row - len(vertices) if owner % 2 else row + 1}/{-1 - row}" for row in polygon]
        text += f"o part {owner}\nusemtl {material or ''}\nf " + " \\\n".join(corners) + "\n"
    scene = load(tmp_path, "a.obj", text)
    assert scene.names == [f"part {owner}" for owner in dict.fromkeys(owners)]
    for part in scene:
        mesh, wanted = part.shape, [row for row in fans(polygons) if part.name == f"part {owners[row[0]]}"]
        rows = [corners for _, corners in wanted]
        assert numbered(mesh) == wanted
        assert np.array_equal(mesh.vertices[mesh.triangles], vertices[rows])
        assert np.array_equal(models.at_corners(mesh, "uvs"), uvs[rows])
        assert np.array_equal(mesh.bounds, [vertices[rows].min(axis=(0, 1)), vertices[rows].max(axis=(0, 1))])
        names = [0 if row < 0 else int(mesh.materials[row].name) for row in mesh.triangle_labels.materials]
        assert names == [materials[face] for face, _ in wanted]
