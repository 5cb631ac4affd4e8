import sys
from itertools import combinations

import numpy as np
import pytest

import viewer
from tests.formats.models.placed import world_vertices

CORNERS = [(0.1, 0.2, 0.3), (12.3456789012, 0.2, 0.3), (0.1, 7.7, 0.3), (0.1, 0.2, 5.1)]
SIDES = [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)]


class Step(list):
    """An assembly that holds one tetrahedron twice."""

    def __init__(self, inches):
        length = self.add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))")
        if inches:
            measure = self.add(f"LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{length})")
            exponents = self.add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
            length = self.add(
                f"(CONVERSION_BASED_UNIT('INCH',{measure})LENGTH_UNIT()NAMED_UNIT({exponents}))"
            )
        angle = self.add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
        units = f"GLOBAL_UNIT_ASSIGNED_CONTEXT(({angle},{length}))"
        context = self.add(f"(GEOMETRIC_REPRESENTATION_CONTEXT(3){units}REPRESENTATION_CONTEXT('',''))")
        origin, places = self.frame((0, 0, 0)), [self.frame((0, 0, height)) for height in (0, 20.3)]
        shape = self.add(f"ADVANCED_BREP_SHAPE_REPRESENTATION('',({origin},{self.solid()}),{context})")
        whole = self.add(f"SHAPE_REPRESENTATION('',({','.join(places)}),{context})")
        part, assembly = self.product("wedge", shape), self.product("stack", whole)
        for name, place in zip(("NAUO1", "high"), places, strict=True):
            use = self.add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('{name}','{name}','',{assembly},{part},$)")
            move = self.add(f"ITEM_DEFINED_TRANSFORMATION('','',{origin},{place})")
            link = self.add(
                f"(REPRESENTATION_RELATIONSHIP('','',{shape},{whole})"
                f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({move})SHAPE_REPRESENTATION_RELATIONSHIP())"
            )
            placed = self.add(f"PRODUCT_DEFINITION_SHAPE('','',{use})")
            self.add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({link},{placed})")

    def add(self, entity):
        self.append(f"#{len(self) + 1}={entity};\n")
        return f"#{len(self)}"

    def triple(self, values, kind="CARTESIAN_POINT"):
        return self.add(f"{kind}('',({','.join(str(float(value)) for value in values)}))")

    def frame(self, origin, normal=(0, 0, 1), across=(1, 0, 0)):
        axes = ",".join(self.triple(axis, "DIRECTION") for axis in (normal, across))
        return self.add(f"AXIS2_PLACEMENT_3D('',{self.triple(origin)},{axes})")

    def solid(self):
        points = np.array(CORNERS)
        vertices = [self.add(f"VERTEX_POINT('',{self.triple(point)})") for point in points]
        edges, faces = {}, []
        for a, b in combinations(range(4), 2):
            vector = self.add(f"VECTOR('',{self.triple(points[b] - points[a], 'DIRECTION')},1.)")
            line = self.add(f"LINE('',{self.triple(points[a])},{vector})")
            edge = self.add(f"EDGE_CURVE('',{vertices[a]},{vertices[b]},{line},.T.)")
            edges[a, b], edges[b, a] = (self.add(f"ORIENTED_EDGE('',*,*,{edge},.{way}.)") for way in "TF")
        for a, b, c in SIDES:
            loop = self.add(f"EDGE_LOOP('',({edges[a, b]},{edges[b, c]},{edges[c, a]}))")
            along = points[b] - points[a]
            plane = self.add(
                f"PLANE('',{self.frame(points[a], np.cross(along, points[c] - points[a]), along)})"
            )
            bound = self.add(f"FACE_OUTER_BOUND('',{loop},.T.)")
            faces.append(self.add(f"ADVANCED_FACE('',({bound}),{plane},.T.)"))
        shell = self.add(f"CLOSED_SHELL('',({','.join(faces)}))")
        return self.add(f"MANIFOLD_SOLID_BREP('',{shell})")

    def product(self, name, shape):
        field = self.add("APPLICATION_CONTEXT('automotive design')")
        kind = self.add(f"PRODUCT_CONTEXT('',{field},'mechanical')")
        stage = self.add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{field},'design')")
        product = self.add(f"PRODUCT('{name}','{name}','',({kind}))")
        formation = self.add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
        definition = self.add(f"PRODUCT_DEFINITION('','',{formation},{stage})")
        shaped = self.add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
        self.add(f"SHAPE_DEFINITION_REPRESENTATION({shaped},{shape})")
        return definition

    def text(self):
        header = "FILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\n"
        header += "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\n"
        return f"ISO-10303-21;\nHEADER;\n{header}ENDSEC;\nDATA;\n{''.join(self)}ENDSEC;\nEND-ISO-10303-21;\n"


def load(folder, text, encoding="utf-8"):
    (path := folder / "model.stp").write_text(text, encoding)
    return viewer.load(path)


@pytest.mark.parametrize(("unit", "encoding"), [("mm", "utf-8"), ("in", "utf-8-sig")])
def test_an_assembly_keeps_its_unit_its_digits_and_its_faces(tmp_path, unit, encoding):
    scene = load(tmp_path, Step(inches=unit == "in").text(), encoding)
    assert scene.paths == ["stack", "stack/wedge", "stack/high"]
    assert (len(scene.shapes), scene.unit, scene.up, scene.notices) == (1, unit, (0, 0, 1), [])
    mesh = scene.shapes[0]
    assert mesh.triangle_labels.faces.tolist() == [0, 1, 2, 3]
    for corners, side in zip(mesh.vertices[mesh.triangles].tolist(), SIDES, strict=True):
        assert set(map(tuple, corners)) == {CORNERS[corner] for corner in side}
    assert world_vertices(scene["high"])[:, 2].min() == 20.3 + 0.3


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:2000], "cut short"),
        (lambda text: "solid part\n", "not a STEP file"),
        (lambda text: text.replace("CLOSED_SHELL(", "(("), "damaged|no surface"),
    ],
)
def test_a_fault_is_named(tmp_path, damage, cause):
    with pytest.raises(viewer.LoadError, match=cause):
        load(tmp_path, damage(Step(inches=False).text()))


def test_without_the_extra_the_message_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cascadio", None)
    with pytest.raises(viewer.LoadError, match=r'pip install "\.\[all\]"'):
        load(tmp_path, Step(inches=False).text())
