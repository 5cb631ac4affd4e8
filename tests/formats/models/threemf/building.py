"""Writes 3MF files for the tests."""

import io
import zipfile

import viewer

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
VERTICES = '<vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/>'


def triangle(more=""):
    return f'<triangle v1="0" v2="1" v3="2" {more}/>'


def mesh_object(attributes='id="1"', triangles=None, vertices=VERTICES):
    lists = f"<vertices>{vertices}</vertices><triangles>{triangles or triangle()}</triangles>"
    return f"<object {attributes}><mesh>{lists}</mesh></object>"


def assembly(number, *components):
    listed = "".join(f"<component {component}/>" for component in components)
    return f'<object id="{number}"><components>{listed}</components></object>'


def model(resources=None, build='<item objectid="1"/>', attributes=""):
    namespaces = f'xmlns="{SCHEMAS}/core/2015/02" xmlns:m="{SCHEMAS}/material/2015/02"'
    namespaces += f' xmlns:p="{SCHEMAS}/production/2015/06"'
    body = f"<resources>\n{resources or mesh_object()}\n</resources><build>{build}</build>"
    return f"<model {namespaces} {attributes}>{body}</model>"


def archive(text, parts=None, root="/3D/3dmodel.model"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        relation = f'<Relationship Target="{root}" Id="a" Type="{SCHEMAS}/2013/01/3dmodel"/>'
        package.writestr("_rels/.rels", f"<Relationships>{relation}</Relationships>")
        for name, data in {root[1:]: text, **(parts or {})}.items():
            package.writestr(name, data)
    return file.getvalue()


def load(folder, text, **more):
    (path := folder / "model.3mf").write_bytes(archive(text, **more))
    return viewer.load(path)
