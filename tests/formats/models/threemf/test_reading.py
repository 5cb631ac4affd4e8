import numpy as np
import pytest

from tests.formats.models.placed import at_corners, png, world_vertices
from tests.formats.models.threemf.building import assembly, load, mesh_object, model, triangle
from viewer.formats.models.threemf import package
from viewer.formats.models.threemf.rows import TRIANGLE, VERTEX, ElementRows

SPELLINGS = {
    "plain": lambda text: text,
    "indented": lambda text: text.replace("/>", " />\r\n\t\t"),
    "end tags": lambda text: text.replace('"/><vertex', '"></vertex><vertex'),
    "single quotes": lambda text: text.replace('"', "'"),
    "spaces around =": lambda text: text.replace('v2="', 'v2 = "'),
    "comments": lambda text: text.replace(
        "<vertex ", '<!-- <vertex x="9" y="9" z="9"/></vertices> --><vertex ', 9
    ),
    "a list in a comment": lambda text: (
        "<!-- <vertices>" + '<vertex x="9" y="9" z="9"/>' * 999 + "-->" + text
    ),
    "foreign attributes": lambda text: text.replace(" v3=", ' p:v1="7" paint="0C > 8" v3='),
    "UTF-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_what_is_written_is_read_with_the_same_numbers(tmp_path, monkeypatch, spelling, seed):
    rng = np.random.default_rng([seed, len(spelling)])
    monkeypatch.setattr(package, "_CHUNK", int(rng.integers(50, 40_000 if seed else 200)))
    written = []
    for count in (3, 1500, 400):
        vertices = rng.normal(size=(count, 3)) * 10.0 ** rng.integers(-9, 9, (count, 1))
        written.append((vertices, rng.integers(count, size=(2 * count, 3))))
    objects = "".join(
        mesh_object(
            f'id="{number}"',
            "".join(f'<triangle v2="{b}" v1="{a}" v3="{c}"/>' for a, b, c in faces),
            "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in vertices),
        )
        for number, (vertices, faces) in enumerate(written)
    )
    scene = load(
        tmp_path, SPELLINGS[spelling](model(objects, "".join(f'<item objectid="{n}"/>' for n in range(3))))
    )
    for item, (vertices, faces) in zip(scene, written, strict=True):
        assert np.array_equal(item.shape.vertices, vertices) and np.array_equal(item.shape.triangles, faces)


def test_plain_rows_are_taken_in_bulk_and_mix_with_single_ones():
    vertices, triangles = ElementRows(VERTEX), ElementRows(TRIANGLE)
    assert vertices.extend(b'\n<vertex z="3" x="1e2" y="-.5"/>') and vertices.required().tolist() == [
        [100, -0.5, 3]
    ]
    triangles.append({"v1": "5", "v2": "6", "v3": "7"})
    assert triangles.extend((triangle() + triangle('p1="4" pid="12"')).encode())
    assert triangles.optional().tolist() == [[-1] * 4, [-1] * 4, [12, 4, -1, -1]]


def test_components_and_items_across_model_parts(tmp_path):
    far = model(mesh_object('id="1" name="far"') + assembly(2, 'objectid="1"'), build="")
    turned = 'objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 5"'
    resources = mesh_object('id="1" name="near"') + assembly(
        2, turned, 'objectid="2" p:path="/3D/Far%20Part.model"'
    )
    build = '<item objectid="2" transform="2 0 0 0 2 0 0 0 2 1 0 0"/><item objectid="1"/>'
    text = model(resources, build, 'unit="inch" requiredextensions="p"')
    scene = load(tmp_path, text, parts={"3d/far part.model": far}, root="/3D/main.model")
    assert scene.paths == ["object 2", "object 2/near", "object 2/object 2", "object 2/object 2/far", "near"]
    assert world_vertices(scene[1]).tolist() == [[1, 0, 10], [1, 2, 10], [-1, 0, 10]]
    assert (len(scene.shapes), scene.unit, scene.up) == (2, "in", (0, 0, 1))
    assert len(scene.notices) == 1 and "another unit, millimeter" in scene.notices[0]


def test_an_empty_build_shows_the_objects_in_millimetres(tmp_path):
    scene = load(tmp_path, model(mesh_object() + assembly(2, 'objectid="1"'), build=""))
    assert (scene.names, scene.unit, len(scene.notices)) == (["object 2", "object 1"], "mm", 1)


GROUPS = """
<basematerials id="2"><base name="red" displaycolor="#FF000000"/><base name="blue" displaycolor="#0000ff"/>
</basematerials>
<m:colorgroup id="3"><m:color color="#00FF00"/><m:color color="#FFFFFF33"/></m:colorgroup>
<m:texture2d id="4" path="/3D/a.png" tilestyleu="mirror"/>
<m:texture2dgroup id="5" texid="4"><m:tex2coord u="0" v="0.25"/><m:tex2coord u="1" v="2"/></m:texture2dgroup>
<m:compositematerials id="6" matid="2" matindices="1 0"><m:composite values="0.3 0.1"/></m:compositematerials>
<m:multiproperties id="7" pids="2 3"><m:multi pindices="0 1"/></m:multiproperties>
<m:multiproperties id="8" pids="3 5"><m:multi pindices="0 1"/></m:multiproperties>
"""
PARTS = {"3D/a.png": png([[[9, 9, 9, 0]]])}


def painted(*properties, default='pid="2" pindex="1"'):
    return model(GROUPS + mesh_object(f'id="1" {default}', "".join(map(triangle, properties))))


def test_an_objects_own_property_is_its_material(tmp_path):
    (material,) = load(tmp_path, painted("", default='pid="2" pindex="0"')).shapes[0].materials
    assert (material.name, material.color, material.alpha_mode) == ("red", (1, 0, 0, 1), "opaque")


def test_properties_of_triangles_and_corners(tmp_path):
    text = painted("", 'p1="0"', 'pid="3" p1="0" p2="1" p3="0"', 'pid="6" p1="0"', 'pid="7" p1="0"')
    mesh = load(tmp_path, text).shapes[0]
    assert [mesh.materials[index].name for index in mesh.triangle_labels.materials[:2]] == ["blue", "red"]
    colors = at_corners(mesh, mesh.colors)[..., :3]
    assert np.isnan(colors[:2]).all() and colors[2].tolist() == [[0, 1, 0], [1, 1, 1], [0, 1, 0]]
    np.testing.assert_allclose(colors[3:, 0], [[0.25, 0, 0.75], [1, 0.2, 0.2]])


def test_textures_alone_and_over_a_colour(tmp_path):
    mesh = load(tmp_path, painted('pid="5" p1="0" p2="1" p3="1"', 'pid="8" p1="0"'), parts=PARTS).shapes[0]
    alone, layered = (material.texture for material in mesh.materials)
    assert at_corners(mesh, mesh.uvs).tolist() == [[[0, 0.25], [1, 2], [1, 2]], [[1, 2]] * 3]
    assert alone.wrap == ("mirror", "repeat") and layered.pixels.tolist() == [[[0, 255, 0, 255]]]


@pytest.mark.parametrize("given", ['pid="99" p1="0"', 'pid="3" p1="5"', 'pid="5" p1="0"'])
def test_a_missing_property_or_texture_is_a_notice(tmp_path, given):
    scene = load(tmp_path, painted(given))
    assert len(scene.notices) == 1 and len(scene.shapes[0].triangles) == 1
