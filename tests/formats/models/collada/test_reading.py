import numpy as np
import pytest

import viewer
from tests.formats.models.collada.building import POINTS, document, geometry, load, primitive, source, words
from tests.formats.models.placed import at_corners, png, world_vertices
from viewer.geometry.transforms import translation


@pytest.mark.parametrize("count", [5, 60, 20_000])
def test_what_is_written_is_read_with_the_same_numbers(tmp_path, count):
    rng = np.random.default_rng(count)
    points, faces = rng.normal(5e6, 1, (count, 3)), rng.integers(count, size=(count, 3))
    text = document(geometry(primitive(body=f"<p>{words(faces)}</p>"), points))
    mesh = load(tmp_path, text).shapes[0]
    assert np.array_equal(mesh.vertices, points) and np.array_equal(mesh.triangles, faces)


@pytest.mark.parametrize(
    ("tag", "body", "kind", "elements", "faces"),
    [
        ("polylist", "<vcount>4 3</vcount><p>0 1 3 2 2 3 4</p>", "triangle", "013 032 234", [0, 0, 1]),
        ("polygons", "<p>0 1 3 2</p><p>2 3 4</p>", "triangle", "013 032 234", [0, 0, 1]),
        ("tristrips", "<p>0 1 2 3</p><p>2 3 4</p>", "triangle", "012 213 234", [0, 1, 2]),
        ("trifans", "<p>0 1 3 2</p>", "triangle", "013 032", [0, 1]),
        ("lines", "<p>0 1 3 2</p>", "line", "01 32", [0, 1]),
        ("linestrips", "<p>0 1 3</p><p>2 4</p>", "line", "01 13 24", [0, 0, 1]),
    ],
)
def test_primitives(tmp_path, tag, body, kind, elements, faces):
    mesh = load(tmp_path, document(geometry(primitive(body="") + primitive(tag, body)))).shapes[0]
    assert mesh.elements(kind).tolist() == [list(map(int, word)) for word in elements.split()]
    assert mesh.labels(kind).faces.tolist() == faces and (mesh.labels(kind).primitives == 1).all()


def holed(outline="0 1 2 3"):
    points = [
        [x, 7, z]
        for low, high in ((0, 4), (1, 2))
        for x, z in ((low, low), (high, low), (high, high), (low, high))
    ]
    return document(geometry(primitive("polygons", f"<ph><p>{outline}</p><h>4 5 6 7</h></ph>"), points))


@pytest.mark.parametrize(("outline", "area"), [("0 1 2 3", -15), ("3 2 1 0", 15)])
def test_a_face_with_a_hole(tmp_path, outline, area):
    mesh = load(tmp_path, holed(outline)).shapes[0]
    a, b, c = mesh.vertices[mesh.triangles.T]
    assert np.cross(b - a, c - a)[:, 1].sum() / 2 == area and not mesh.triangle_labels.faces.any()


def test_unnamed_parameters_are_passed_over(tmp_path):
    text = document(geometry(points=np.insert(POINTS, 1, 9, axis=1), params="X-YZ"))
    assert load(tmp_path, text).shapes[0].vertices.tolist() == POINTS


def test_transforms_instanced_nodes_unit_and_camera(tmp_path):
    libraries = f"""<asset><unit meter="0.0254"/><up_axis>Z_UP</up_axis></asset>{geometry()}
        <library_nodes><node id="bolt"><scale>2 2 2</scale><instance_geometry url="#shape"/></node>
        </library_nodes>
        <library_cameras><camera id="c"><optics><technique_common><perspective><xfov>90</xfov>
        <aspect_ratio>2</aspect_ratio></perspective></technique_common></optics></camera></library_cameras>"""
    nodes = f"""<node name="a"><translate>1 0 0</translate><rotate>0 0 1 90</rotate>
        <instance_node url="#bolt"/></node>
        <node name="b"><matrix>{words(translation((0, 0, 3)))}</matrix><skew>45 0 1 0 1 0 0</skew>
        <instance_node url="#bolt"/></node>
        <node name="eye"><lookat>9 0 0 0 0 0 0 0 1</lookat><instance_camera url="#c"/></node>"""
    scene = load(tmp_path, document(libraries, nodes))
    assert scene.paths == ["a", "a/bolt", "b", "b/bolt", "eye"]
    assert (len(scene.shapes), scene.unit, scene.up) == (1, "in", (0, 0, 1))
    assert world_vertices(scene[1])[1].tolist() == [1, 2, 0]
    np.testing.assert_allclose(world_vertices(scene[3])[2], [2, 2, 3])
    camera = scene.cameras["eye"]
    assert camera.basis[2].tolist() == [-1, 0, 0] and camera.fov == pytest.approx(53.130102)


def textured():
    libraries = """<library_images><image id="i"><init_from>a%20b.png</init_from></image></library_images>
        <library_effects><effect id="e"><profile_COMMON>
        <newparam sid="f"><surface><init_from>i</init_from></surface></newparam>
        <newparam sid="s"><sampler2D><source>f</source><wrap_t>CLAMP</wrap_t></sampler2D></newparam>
        <technique><lambert><diffuse><texture texture="s" texcoord="T"/></diffuse></lambert></technique>
        </profile_COMMON></effect><effect id="g"><profile_COMMON><technique><phong>
        <diffuse><color>1 0.5 0 1</color></diffuse><transparent><color>1 1 1 0.5</color></transparent>
        <transparency><float>0.5</float></transparency></phong></technique></profile_COMMON></effect>
        </library_effects><library_materials><material id="wood"><instance_effect url="#e"/></material>
        <material id="glass"><instance_effect url="#g"/></material></library_materials>"""
    inputs = """<input semantic="TEXCOORD" source="#n" offset="0" set="0"/>
        <input semantic="TEXCOORD" source="#t" offset="1" set="1"/>
        <input semantic="NORMAL" source="#n" offset="2"/>"""
    body = source("t", [[0.5, 0.25], [1, 0]], "ST") + source("n", [[0, 0, 1]])
    body += primitive(body=f"{inputs}<p>0 1 0 1 0 0 2 1 0</p>", attributes='material="A"')
    bindings = """<instance_material symbol="A" target="#wood"><bind_vertex_input semantic="T" input_set="1"/>
        </instance_material><instance_material symbol="B" target="#glass"/>"""
    nodes = f"""<node><instance_geometry url="#shape"><bind_material><technique_common>{bindings}
        </technique_common></bind_material></instance_geometry></node>"""
    return document(libraries + geometry(body + primitive(attributes='material="B"')), nodes)


def test_materials_and_attributes_per_corner(tmp_path):
    (tmp_path / "a b.png").write_bytes(png([[[1, 2, 3, 4]]]))
    mesh = load(tmp_path, textured()).shapes[0]
    wood, glass = mesh.materials
    assert wood.texture.pixels.tolist() == [[[1, 2, 3, 4]]] and wood.texture.wrap == ("repeat", "clamp")
    assert (glass.color, glass.alpha_mode) == ((1, 0.5, 0, 0.25), "blend")
    assert mesh.triangle_labels.materials.tolist() == [0, 1]
    uvs = at_corners(mesh, mesh.uvs)
    assert uvs[0].tolist() == [[1, 0], [0.5, 0.25], [1, 0]] and np.isnan(uvs[1]).all()


@pytest.mark.parametrize(("alphas", "mode"), [((0, 255), "mask"), ((100, 200), "blend")])
def test_a_transparent_texture_cuts_out_or_blends(tmp_path, alphas, mode):
    (tmp_path / "a b.png").write_bytes(png([[[9, 9, 9, alpha] for alpha in alphas]]))
    text = textured().replace("</lambert>", '<transparent><texture texture="s"/></transparent></lambert>')
    assert load(tmp_path, text).shapes[0].materials[0].alpha_mode == mode


def posed():
    libraries = geometry(points=POINTS[:3]) + geometry(points=np.add(POINTS[:3], (0, 0, 4)), name="smile")
    libraries += f"""<library_controllers><controller id="m"><morph source="#shape">
        <source id="ts"><IDREF_array>smile</IDREF_array></source>{source("tw", [[0.25]], "W")}
        <targets><input semantic="MORPH_TARGET" source="#ts"/>
        <input semantic="MORPH_WEIGHT" source="#tw"/></targets>
        </morph></controller><controller id="k"><skin source="#m">
        <bind_shape_matrix>{words(translation((1, 0, 0)))}</bind_shape_matrix>
        <source id="j"><Name_array>bone</Name_array></source>
        {source("b", [translation((0, -1, 0)).ravel()], "T")}{source("w", [[1], [0.5]], "W")}
        <joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>
        <vertex_weights><input semantic="JOINT" source="#j" offset="0"/>
        <input semantic="WEIGHT" source="#w" offset="1"/>
        <vcount>1 2 0</vcount><v>0 0 0 1 -1 1</v></vertex_weights></skin></controller>
        </library_controllers>"""
    nodes = """<node id="root" sid="bone"><translate>0 5 0</translate></node>
        <node name="body"><instance_controller url="#k"><skeleton>#root</skeleton>
        </instance_controller></node>"""
    return document(libraries, nodes)


def test_a_skin_over_a_morph(tmp_path):
    assert world_vertices(load(tmp_path, posed())["body"]).tolist() == [[1, 4, 1], [2, 2, 1], [1, 1, 1]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_untidy_text_gives_the_same(tmp_path, encoding):
    text = document(geometry(points=np.multiply(POINTS, 0.5))).replace("0.5", "0,5").replace("part", "Tür")
    scene = load(
        tmp_path, f'\n<?xml version="1.0" encoding="utf-8"?>{text}'.replace("\n", "\r\n").encode(encoding)
    )
    assert scene["Tür"].shape.vertices[1].tolist() == [0.5, 0, 0]


def test_a_further_uv_set_is_a_value(tmp_path):
    sources = source("first", [[0, 0]], "ST") + source("second", [[9, 9], [3, 4]], "ST")
    inputs = '<input semantic="TEXCOORD" source="#first" offset="1" set="0"/>'
    inputs += '<input semantic="TEXCOORD" source="#second" offset="2" set="1"/>'
    scene = load(tmp_path, document(geometry(sources + primitive(body=f"{inputs}<p>0 0 1 1 0 1 2 0 1</p>"))))
    hit = viewer.Picker(scene).cast((0.25, 0.25, 1), (0, 0, -1))
    assert (hit.uv, hit.data) == ((0, 0), {"TEXCOORD_1": [3, 4]})
