import re

import pytest

import viewer
from tests.formats.memory_cap import load_capped
from tests.formats.models.collada.building import SHOWN, document, geometry, load, primitive
from tests.formats.models.collada.test_reading import holed, posed, textured
from tests.formats.mutation import assert_survives_mutation


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document(geometry(primitive(body="<p>0 1 5</p>"))), "vertex 5, but has only 5"),
        (document(geometry(primitive(body="<p>0 1 x</p>"))), "geometry shape, 'x' is not a whole number"),
        (document(geometry(primitive("polylist", "<vcount>99999999999</vcount><p>0</p>"))), "do not add up"),
        (document(nodes='<node id="a"><instance_node url="#a"/></node>'), "cycle: a"),
        (document(nodes="<node><matrix>1 0</matrix></node>"), "2 numbers, where 16"),
        (document()[:-20], r"line \d: .*cut short"),
        ("<svg/>", "not COLLADA"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_fault_is_named(tmp_path, text, cause):
    with pytest.raises(viewer.LoadError, match=f"model.dae.*{cause}"):
        load(tmp_path, text)


def test_what_lies_in_another_file_is_a_notice(tmp_path):
    scene = load(tmp_path, document(nodes=SHOWN + '<node><instance_node url="other.dae#a"/></node>'))
    assert len(scene.shapes) == 1 and "other.dae#a" in scene.notices[0]


def test_what_is_past_a_limit_is_refused_in_little_memory(tmp_path):
    doubling = "".join(
        f'<node id="n{n}">' + f'<instance_node url="#n{n + 1}"/>' * 2 + "</node>" for n in range(60)
    )
    cases = {
        "entities": f'<!DOCTYPE COLLADA [<!ENTITY a "ha">]>{document()}',
        "objects": document(nodes=doubling),
        "levels": document(nodes="<node>" * 20_000 + "</node>" * 20_000),
    }
    paths = [tmp_path / f"{number}.dae" for number in range(len(cases))]
    for path, text in zip(paths, cases.values(), strict=True):
        path.write_text(text)
    for cause, line in zip(cases, load_capped(*paths), strict=True):
        assert re.match(f"refused: .*{cause}", line)


@pytest.mark.parametrize("make", [textured, posed, holed])
def test_mutations(tmp_path, make):
    assert_survives_mutation(tmp_path / "a.dae", make().encode(), rounds=300)
