"""Writes COLLADA files for the tests."""

import numpy as np

import viewer

POINTS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 2, 0]]
SHOWN = '<node name="part"><instance_geometry url="#shape"/></node>'


def words(values):
    return " ".join(map(str, np.ravel(values).tolist()))


def source(name, rows, params="XYZ"):
    listed = "".join(f'<param name="{param}"/>' if param != "-" else "<param/>" for param in params)
    accessor = f'<accessor source="#{name}-a" count="{len(rows)}" stride="{len(rows[0])}">{listed}</accessor>'
    array = f'<float_array id="{name}-a">{words(rows)}</float_array>'
    return f'<source id="{name}">{array}<technique_common>{accessor}</technique_common></source>\n'


def primitive(kind="triangles", body="<p>0 1 2</p>", attributes=""):
    return f'<{kind} {attributes}><input semantic="VERTEX" source="#v" offset="0"/>{body}</{kind}>\n'


def geometry(body=None, points=POINTS, name="shape", params="XYZ"):
    vertices = f'<vertices id="v"><input semantic="POSITION" source="#{name}-p"/></vertices>'
    mesh = f"<mesh>{source(f'{name}-p', points, params)}{vertices}{body or primitive()}</mesh>"
    return f'<library_geometries><geometry id="{name}">{mesh}</geometry></library_geometries>\n'


def document(libraries=None, nodes=SHOWN):
    scenes = f'<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>'
    body = f'{libraries or geometry()}{scenes}\n<scene><instance_visual_scene url="#s"/></scene>'
    return f'<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema">\n{body}</COLLADA>'


def load(folder, text):
    (path := folder / "model.dae").write_bytes(text if isinstance(text, bytes) else text.encode())
    return viewer.load(path)
