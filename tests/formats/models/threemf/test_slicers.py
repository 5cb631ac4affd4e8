import pytest

import viewer
from tests.formats.models.threemf.building import (
    SCHEMAS,
    VERTICES,
    assembly,
    load,
    mesh_object,
    model,
    triangle,
)

ABOVE = VERTICES.replace('z="0"', 'z="5"')
LATTICES = f'xmlns:b="{SCHEMAS}/beamlattice/2017/02" requiredextensions="b"'


def from_above(scene):
    return viewer.Picker(scene).cast((0.2, 0.2, 9), (0, 0, -1))


def metadata(**said):
    return "".join(f'<metadata key="{key}" value="{value}"/>' for key, value in said.items())


def assert_set_aside(scene, name, face):
    assert from_above(scene).point[2] == 0 and name in scene.notices[0]
    scene[name].visible = True
    assert (from_above(scene).object, from_above(scene).face) == (name, face)


@pytest.mark.parametrize(
    "said", [{"volume_type": "NegativeVolume"}, {"volume_type": "SupportBlocker"}, {"modifier": 1}]
)
def test_prusaslicer(tmp_path, said):
    both = mesh_object(triangles=triangle() + '<triangle v1="3" v2="4" v3="5"/>', vertices=VERTICES + ABOVE)
    volumes = f'<volume firstid="0" lastid="0">{metadata(volume_type="ModelPart")}</volume>'
    volumes += f'<volume firstid="1" lastid="1">{metadata(name="trim", **said)}</volume>'
    parts = {"Metadata/Slic3r_PE_model.config": f'<config><object id="1">{volumes}</object></config>'}
    assert_set_aside(load(tmp_path, model(both), parts=parts), "trim", 1)


def test_bambu_studio_with_one_mesh_in_two_roles(tmp_path):
    raised = 'objectid="2" transform="1 0 0 0 1 0 0 0 1 0 0 5"'
    listed = '<part id="2" subtype="normal_part"/>'
    listed += f'<part id="2" subtype="modifier_part">{metadata(name="dense")}</part>'
    parts = {"Metadata/model_settings.config": f'<config><object id="1">{listed}</object></config>'}
    text = model(mesh_object('id="2"') + assembly(1, 'objectid="2"', raised))
    assert_set_aside(load(tmp_path, text, parts=parts), "dense", 0)


def test_cura(tmp_path):
    said = '<metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata></metadatagroup><mesh>'
    eraser = mesh_object('id="2" name="Eraser"', vertices=ABOVE).replace("<mesh>", said)
    text = model(mesh_object() + eraser, '<item objectid="1"/><item objectid="2"/>')
    assert_set_aside(load(tmp_path, text), "Eraser", 0)


def test_damaged_settings_leave_the_model_readable(tmp_path):
    scene = load(tmp_path, model(), parts={"Metadata/model_settings.config": "<config><object"})
    assert from_above(scene) and "slicer's settings were skipped" in scene.notices[0]


def test_a_lattice_opens_if_a_mesh_comes_with_it(tmp_path):
    beams = '<b:beamlattice %s><b:beams><b:beam v1="0" v2="1"/></b:beams></b:beamlattice></mesh>'
    scene = load(tmp_path, model(mesh_object().replace("</mesh>", beams % ""), attributes=LATTICES))
    assert from_above(scene) and scene.notices == ["Beam lattices were skipped."]
    bare = mesh_object(triangles=" ")
    shown = mesh_object('id="2"', vertices=ABOVE) + bare.replace("</mesh>", beams % 'representationmesh="2"')
    assert from_above(load(tmp_path, model(shown, attributes=LATTICES))).point[2] == 5
    with pytest.raises(viewer.LoadError, match="only a beam lattice"):
        load(tmp_path, model(bare.replace("</mesh>", beams % ""), attributes=LATTICES))
