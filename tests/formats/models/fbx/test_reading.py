import base64
import sys

import numpy as np
import pytest

import viewer
from tests.formats.models.placed import at_corners, png, world_vertices
from tests.formats.mutation import assert_survives_mutation

POINTS = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [5000000.123456789, 2, 0]]


def array(name, values):
    return f"{name}: *{np.size(values)} {{\na: {','.join(map(str, np.ravel(values).tolist()))}\n}}\n"


def record(kind, number, name, subtype="", body="", **properties):
    listed = "".join(
        f'P: "{key.replace("_", " ")}", "", "", "A", {value}\n' for key, value in properties.items()
    )
    return f'{kind}: {number}, "{kind}::{name}", "{subtype}" {{\nProperties70: {{\n{listed}}}\n{body}}}\n'


def layer(kind, mapping, body):
    how = f'MappingInformationType: "{mapping}"\nReferenceInformationType: "IndexToDirect"\n'
    return f"LayerElement{kind}: 0 {{\n{how}{body}}}\n"


def geometry(indices=(0, 1, 2, ~3, 3, 2, ~4)):
    body = array("Vertices", POINTS) + array("PolygonVertexIndex", indices)
    body += layer(
        "UV", "ByPolygonVertex", array("UV", [0.25, 0.5, 1, 1]) + array("UVIndex", [0, 1, 1, 1, 1, 1, 0])
    )
    return record(
        "Geometry", 1, "shape", "Mesh", body + layer("Material", "ByPolygon", array("Materials", [1, 0]))
    )


def fbx(objects, links):
    settings = (
        'P: "UpAxis", "int", "", "",2\nP: "FrontAxis", "int", "", "",1\nP: "CoordAxis", "int", "", "",0\n'
    )
    settings += 'P: "UnitScaleFactor", "double", "", "",0.1\n'
    joined = "".join(f'C: "{"OP" if rest else "OO"}",{a},{b}{"".join(rest)}\n' for a, b, *rest in links)
    return (
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        f"GlobalSettings: {{\nProperties70: {{\n{settings}}}\n}}\n"
        f"Objects: {{\n{objects}}}\nConnections: {{\n{joined}}}\n"
    )


def assembly(**options):
    objects = geometry(**options)
    objects += record("Model", 2, "door", "Mesh", Lcl_Translation="0,0,5", GeometricTranslation="7,0,0")
    objects += record("Model", 3, "knob", "Mesh", Lcl_Rotation="0,0,90")
    objects += record(
        "Material", 4, "glass", "", 'ShadingModel: "lambert"\n', DiffuseColor="1,0,0", Opacity=0.5
    )
    objects += record("Material", 5, "wood", "", 'ShadingModel: "lambert"\n')
    objects += record("Texture", 6, "grain", "", 'RelativeFilename: "maps\\wood.png"\n', Scaling="2,2,1")
    links = [(2, 0), (3, 2), (1, 2), (1, 3), (4, 2), (5, 2), (4, 3), (5, 3), (6, 5, ', "DiffuseColor"')]
    return fbx(objects, links)


def load(folder, text):
    (path := folder / "model.fbx").write_text(text)
    return viewer.load(path)


def test_hierarchy_numbers_and_materials(tmp_path):
    (tmp_path / "wood.png").write_bytes(png([[[1, 2, 3, 255]]]))
    scene = load(tmp_path, assembly())
    assert scene.paths == ["door", "door/door", "door/knob"]
    assert (len(scene.shapes), scene.unit, scene.up, scene.notices) == (1, "mm", (0, 0, 1), [])
    np.testing.assert_allclose(
        [world_vertices(scene[n])[1] for n in (1, 2)], [[8, 0, 5], [0, 1, 5]], atol=1e-12
    )
    mesh = scene.shapes[0]
    assert mesh.vertices.tolist() == POINTS and mesh.triangles.tolist() == [[0, 1, 2], [0, 2, 3], [3, 2, 4]]
    assert (mesh.triangle_labels.faces.tolist(), mesh.triangle_labels.materials.tolist()) == (
        [0, 0, 1],
        [1, 1, 0],
    )
    assert at_corners(mesh, mesh.uvs)[2].tolist() == [[1, 1], [1, 1], [0.25, 0.5]]
    glass, wood = mesh.materials
    assert (glass.name, glass.color, glass.alpha_mode) == ("glass", (1, 0, 0, 0.5), "blend")
    assert wood.texture.pixels.tolist() == [[[1, 2, 3, 255]]]
    assert wood.texture.image_from_uv == ((2, 0, 0), (0, -2, 1))


def test_an_embedded_texture_a_camera_and_a_line(tmp_path):
    content = base64.b64encode(png([[[4, 5, 6, 255]]])).decode()
    objects = record("Video", 7, "grain", "Clip", f'RelativeFilename: "wood.png"\nContent: , "{content}"\n')
    objects += record("Model", 8, "eye", "Camera", Lcl_Translation="0,0,90", Lcl_Rotation="0,90,0")
    objects += record("NodeAttribute", 9, "", "Camera", ApertureMode=2, FieldOfView=30)
    objects += record("Model", 10, "wire", "Line")
    objects += record(
        "Geometry", 11, "", "Line", array("Points", POINTS) + array("PointsIndex", [0, 1, ~2, 3, ~4])
    )
    links = 'C: "OO",7,6\nC: "OO",8,0\nC: "OO",9,8\nC: "OO",10,0\nC: "OO",11,10\n'
    scene = load(
        tmp_path, assembly().replace("}\nConnections: {\n", f"{objects}}}\nConnections: {{\n{links}")
    )
    assert scene["knob"].shape.materials[1].texture.pixels.tolist() == [[[4, 5, 6, 255]]]
    assert scene.cameras["eye"].fov == pytest.approx(30)
    np.testing.assert_allclose(scene.cameras["eye"].basis[2], [0, 0, -1], atol=1e-12)
    wire = scene["wire"].shape
    assert (wire.lines.tolist(), wire.line_labels.faces.tolist()) == ([[0, 1], [1, 2], [3, 4]], [0, 0, 1])


def test_a_blend_shape_has_its_stored_weight(tmp_path):
    objects = geometry() + record("Model", 2, "face", "Mesh") + record("Deformer", 3, "", "BlendShape")
    objects += record(
        "Deformer", 4, "smile", "BlendShapeChannel", array("FullWeights", [100]), DeformPercent=50
    )
    objects += record("Geometry", 5, "smile", "Shape", array("Indexes", [1]) + array("Vertices", [0, 0, 4]))
    scene = load(tmp_path, fbx(objects, [(2, 0), (1, 2), (3, 1), (4, 3), (5, 4)]))
    assert world_vertices(scene["face"])[:2].tolist() == [[0, 0, 0], [1, 0, 2]]


@pytest.mark.parametrize(("line_end", "encoding"), [("\r", "cp1252"), ("\r\n", "utf-8-sig")])
def test_untidy_text_gives_the_same(tmp_path, line_end, encoding):
    (path := tmp_path / "a.fbx").write_text(
        assembly().replace("knob", "Türknauf"), encoding, newline=line_end
    )
    assert viewer.load(path)["Türknauf"].shape.vertices.tolist() == POINTS


def test_a_skin_is_in_its_stored_pose(tmp_path):
    cluster = array("Indexes", range(5)) + array("Weights", [1.0] * 5)
    cluster += array("Transform", np.eye(4)) + array("TransformLink", np.eye(4))
    objects = geometry() + record("Model", 2, "body", "Mesh", Lcl_Translation="9,0,0")
    objects += record("Model", 3, "bone", "LimbNode", Lcl_Translation="0,0,2")
    objects += record("Deformer", 4, "skin", "Skin") + record("Deformer", 5, "cluster", "Cluster", cluster)
    scene = load(tmp_path, fbx(objects, [(2, 0), (3, 0), (1, 2), (4, 1), (5, 4), (3, 5)]))
    assert world_vertices(scene["body"])[1].tolist() == [1, 0, 2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (assembly(indices=(0, 1, 2, ~3, 3, 2, ~5)), "index is out of range"),
        (assembly()[:-30], "cut short"),
        (assembly().partition("Connections")[0], "cut short"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "FBX"),
    ],
    ids=["index", "cut in a record", "cut between records", "another format"],
)
def test_a_fault_is_named(tmp_path, text, cause):
    with pytest.raises(viewer.LoadError, match=f"model.fbx: .*{cause}"):
        load(tmp_path, text)


def test_without_the_extra_the_message_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ufbx", None)
    with pytest.raises(viewer.LoadError, match=r'pip install "\.\[all\]"'):
        load(tmp_path, assembly())


def test_mutations(tmp_path):
    assert_survives_mutation(tmp_path / "a.fbx", assembly().encode(), rounds=6)


def test_version_5_text_has_no_connections(tmp_path):
    text = "; FBX 5.8.0 project file\nFBXHeaderExtension: {\nFBXVersion: 5800\n}\n"
    text += 'Model: "Model::plate {" {\nVersion: 194\nType: "Mesh"\n'
    text += "Vertices: 0,0,0,1,0,0,0,1,0\nPolygonVertexIndex: 0,1,-3\nNormals: 0,0,1,0,0,1,0,0,1\n"
    text += 'MaterialAssignation: "AllSame"\nMaterials: 0\nLimits: {\n}\n}\n'
    assert load(tmp_path, text).shapes[0].triangles.tolist() == [[0, 1, 2]]
    with pytest.raises(viewer.LoadError, match="cut short"):
        load(tmp_path, text[:-2])


def test_a_further_uv_set_is_a_value(tmp_path):
    second = layer(
        "UV", "ByPolygonVertex", 'Name: "baked"\n' + array("UV", [3, 4]) + array("UVIndex", [0] * 7)
    )
    second = second.replace("LayerElementUV: 0", "LayerElementUV: 1")
    text = assembly().replace("LayerElementMaterial", second + "LayerElementMaterial")
    mesh = load(tmp_path, text)["knob"].shape
    assert (at_corners(mesh, mesh.attributes["baked"]) == (3, 4)).all()
