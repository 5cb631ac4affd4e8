import re

import pytest

import viewer
from tests.formats.memory_cap import load_capped
from tests.formats.models.threemf.building import (
    VERTICES,
    archive,
    assembly,
    load,
    mesh_object,
    model,
    triangle,
)
from tests.formats.models.threemf.test_reading import GROUPS, PARTS, painted
from tests.formats.mutation import assert_survives_mutation

LINES = (VERTICES + "\n") * 500


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (model(mesh_object(triangles=triangle().replace('"2"', '"3"'))), "vertex 3, but has only 3"),
        (model(mesh_object(triangles=triangle() * 999 + triangle().replace('"2"', '"2.5"'))), 'v3="2.5"'),
        (model(mesh_object(vertices=LINES + '<vertex x="1" y="2"/>')), "no z .line 502 of /3D/3dmodel.model"),
        (model(mesh_object(vertices=LINES) + "<a></b>"), "mismatched tag .line 502"),
        (model(assembly(1, 'objectid="2"') + assembly(2, 'objectid="1"')), "cycle"),
        (model(build='<item objectid="4"/>'), "object 4"),
        (model(build='<item objectid="1" transform="1 0"/>'), "12 numbers"),
        (model(build='<item objectid="1" p:path="/3D/gone.model"/>'), "gone.model is missing"),
        (model(attributes='xmlns:b="urn:beams" requiredextensions="b"'), "not supported: urn:beams"),
        (model()[:-30], "cut short"),
        ("<other/>", "not a 3MF model"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_fault_is_named(tmp_path, text, cause):
    with pytest.raises(viewer.LoadError, match=f"model.3mf: .*{cause}"):
        load(tmp_path, text)


def test_an_archive_cut_short_is_refused(tmp_path):
    (path := tmp_path / "a.3mf").write_bytes(archive(model())[:-40])
    with pytest.raises(viewer.LoadError, match="cut short"):
        viewer.load(path)


def test_what_is_past_a_limit_is_refused_in_little_memory(tmp_path):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(9))
    doubling = "".join(assembly(n, *[f'objectid="{n + 1}"'] * 2) for n in range(1, 60))
    chain = "".join(assembly(n, f'objectid="{n + 1}"') for n in range(1, 5000))
    cases = {
        "times its own size": model(" " * 40_000_000),
        "entities": f'<!DOCTYPE model [{entities}<!ENTITY e9 "ha">]>{model("&e0;")}',
        "2,000,000 objects": model(doubling + mesh_object('id="60"')),
        "levels": model(chain + mesh_object('id="5000"')),
        "deeper": model("<a>" * 100_000),
    }
    paths = [tmp_path / f"{number}.3mf" for number in range(len(cases))]
    for path, text in zip(paths, cases.values(), strict=True):
        path.write_bytes(archive(text))
    for cause, line in zip(cases, load_capped(*paths), strict=True):
        assert re.match(f"refused: .*{cause}", line)


def test_mutations(tmp_path):
    path = tmp_path / "a.3mf"
    small = painted(*(f'pid="{group}" p1="0"' for group in (2, 3, 5, 6, 7, 8)))
    large = model(GROUPS + mesh_object(triangles=triangle('pid="3" p1="1"') * 250, vertices=VERTICES * 120))
    for text in (small, large):
        assert_survives_mutation(path, text.encode(), rounds=200, wrap=lambda text: archive(text, PARTS))
    assert_survives_mutation(path, archive(small, PARTS))
