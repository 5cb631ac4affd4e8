"""Writes STEP and IGES files for the tests."""

from itertools import combinations

import numpy as np

CORNERS = [(0.1, 0.2, 0.3), (12.3456789012, 0.2, 0.3), (0.1, 7.7, 0.3), (0.1, 0.2, 5.1)]
SIDES = [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)]


class Step(list):
    """An assembly that holds one part twice: a tetrahedron, what `solid` adds, or what `part_file` holds."""

    def __init__(self, inches=False, measure="LENGTH_MEASURE(25.4)", solid=None, part_file=None):
        length = self.add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))")
        if inches:
            measure = self.add(f"LENGTH_MEASURE_WITH_UNIT({measure},{length})")
            exponents = self.add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
            length = self.add(
                f"(CONVERSION_BASED_UNIT('INCH',{measure})LENGTH_UNIT()NAMED_UNIT({exponents}))"
            )
        angle = self.add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
        units = f"GLOBAL_UNIT_ASSIGNED_CONTEXT(({angle},{length}))"
        context = self.add(f"(GEOMETRIC_REPRESENTATION_CONTEXT(3){units}REPRESENTATION_CONTEXT('',''))")
        origin, places = self.frame((0, 0, 0)), [self.frame((0, 0, height)) for height in (0, 20.3)]
        self.context, self.faces = context, []
        if part_file:
            shape = self.add(f"SHAPE_REPRESENTATION('',({origin}),{context})")
        else:
            body = (solid or Step.tetrahedron)(self)
            shape = self.add(f"ADVANCED_BREP_SHAPE_REPRESENTATION('',({origin},{body}),{context})")
        self.shape = shape
        whole = self.add(f"SHAPE_REPRESENTATION('',({','.join(places)}),{context})")
        part, assembly = self.product("wedge", shape), self.product("stack", whole)
        if part_file:
            kind = self.add("DOCUMENT_TYPE('geometry')")
            document = self.add(f"DOCUMENT_FILE('{part_file}','','',{kind},'','')")
            self.add(f"APPLIED_DOCUMENT_REFERENCE({document},'',({part}))")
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

    def tetrahedron(self):
        points = np.array(CORNERS)
        vertices = [self.add(f"VERTEX_POINT('',{self.triple(point)})") for point in points]
        edges, faces = {}, self.faces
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
        return self.solid()

    def frustum(self, lower, upper, height):
        """About the z axis, with these radii. It is a cylinder if they are the same."""
        rims = []
        for radius, z in ((lower, 0), (upper, height)):
            start = self.add(f"VERTEX_POINT('',{self.triple((radius, 0, z))})")
            circle = self.add(f"CIRCLE('',{self.frame((0, 0, z))},{radius:f})")
            rims.append(self.add(f"EDGE_CURVE('',{start},{start},{circle},.T.)"))

        def face(surface, sense, *edges):
            uses = [self.add(f"ORIENTED_EDGE('',*,*,{edge},.{way}.)") for edge, way in edges]
            loops = [self.add(f"EDGE_LOOP('',({use}))") for use in uses]
            bounds = ",".join(self.add(f"FACE_BOUND('',{loop},.T.)") for loop in loops)
            self.faces.append(self.add(f"ADVANCED_FACE('',({bounds}),{self.add(surface)},.{sense}.)"))

        base, slope = self.frame((0, 0, 0)), np.arctan2(upper - lower, height)
        side = (
            f"CONICAL_SURFACE('',{base},{lower:f},{slope})"
            if slope
            else f"CYLINDRICAL_SURFACE('',{base},{lower:f})"
        )
        face(side, "T", (rims[0], "T"), (rims[1], "F"))
        face(f"PLANE('',{base})", "F", (rims[0], "F"))
        face(f"PLANE('',{self.frame((0, 0, height))})", "T", (rims[1], "T"))
        return self.solid()

    def paint(self, colors):
        styled = []
        for face, color in zip(self.faces, colors, strict=True):
            style = self.add(f"COLOUR_RGB('',{','.join(f'{part:f}' for part in color)})")
            for wrapper in (
                "FILL_AREA_STYLE_COLOUR('',%s)",
                "FILL_AREA_STYLE('',(%s))",
                "SURFACE_STYLE_FILL_AREA(%s)",
                "SURFACE_SIDE_STYLE('',(%s))",
                "SURFACE_STYLE_USAGE(.BOTH.,%s)",
                "PRESENTATION_STYLE_ASSIGNMENT((%s))",
            ):
                style = self.add(wrapper % style)
            styled.append(self.add(f"STYLED_ITEM('',({style}),{face})"))
        self.add(
            f"MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',({','.join(styled)}),{self.context})"
        )
        return self

    def with_curve(self):
        ends = ",".join(self.triple(end) for end in ((0, 0, -9), (3, 3, -9)))
        line = self.add(f"POLYLINE('',({ends}))")
        curves = self.add(f"GEOMETRIC_CURVE_SET('',({line}))")
        wires = self.add(
            f"GEOMETRICALLY_BOUNDED_WIREFRAME_SHAPE_REPRESENTATION('',({curves}),{self.context})"
        )
        self.add(f"SHAPE_REPRESENTATION_RELATIONSHIP('','',{self.shape},{wires})")
        return self

    def solid(self):
        shell = self.add(f"CLOSED_SHELL('',({','.join(self.faces)}))")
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


def iges(*entities, unit="2,2HMM"):
    """Each entity is its type and parameters. The first has the pointer 1, the next 3, and so on.

    One whose type is negative is only a part of another.
    """
    said = f"1H,,1H;,4Hpart,8Ha,b;.igs,1Hx,1Hx,32,38,6,308,15,4Hpart,1.,{unit},"
    said += "1,0.1,15H20200101.000000,1E-7,99.;"
    sections = {"S": [""], "G": [said[:72], said[72:]], "D": [], "P": []}
    for number, (kind, *parameters) in enumerate(entities):
        words = [f"{word}," for word in (abs(kind), *parameters)]
        words[-1] = words[-1][:-1] + ";"
        lines = ["".join(words[at : at + 2]).upper() for at in range(0, len(words), 2)]
        first = [abs(kind), len(sections["P"]) + 1, 0, 0, 0, 0, 0, 0, "00010000" if kind < 0 else "00000000"]
        sections["D"] += [
            "".join(f"{each:>8}" for each in row) for row in (first, [abs(kind), 0, 0, len(lines), 0])
        ]
        sections["P"] += [f"{line:<64}{2 * number + 1:>8}" for line in lines]
    sections["T"] = ["".join(f"{letter}{len(lines):>7}" for letter, lines in sections.items())]
    return "".join(
        f"{line:<72}{letter}{number:>7}\n"
        for letter, lines in sections.items()
        for number, line in enumerate(lines, 1)
    )
