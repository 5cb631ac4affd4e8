"""What runs in VTK's child process. It stands apart so that the child need not import the scene."""

import codecs
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from viewer.formats.common.text import decode
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.vtk_datasets import dataset_arguments

HEAD_BYTES = 2**16
_ASCII_LINE = re.compile(rb"^\s{0,9}ASCII\s", re.IGNORECASE | re.MULTILINE)
_PLACE_IN_SOURCE = re.compile(r"^(ERROR|Warning|Generic Warning): In .*\n(vtk\w+ \(\w+\): )?", re.MULTILINE)
# The legacy readers only warn of a file that ends early, and leave the rest of the array unset.
_FAULT = re.compile(r"error|unsupported|cannot|unrecognized|does not match", re.IGNORECASE)


@np.errstate(all="ignore")
def read_mesh(path: Path, xml_type: str | None) -> tuple[Mesh, list[str]]:
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow

    log = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(log)
    reader = _legacy_reader(path) if xml_type is None else _xml_reader(path, xml_type)
    reader.Update()
    dataset, said = reader.GetOutputDataObject(0), log.GetOutput() or ""
    said = decode(said) if isinstance(said, bytes) else said
    if fault := next(filter(_FAULT.search, said.split("\n\n")), None):
        cause = _PLACE_IN_SOURCE.sub("", fault.strip()).replace(str(path), path.name)
        raise ValueError(f"its VTK data is damaged or cut short: {' '.join(cause.split())[:200]}")
    if dataset is None or not dataset.IsA("vtkDataSet") or dataset.GetNumberOfPoints() == 0:
        raise ValueError("it holds no points")
    if not xml_type and not dataset.GetNumberOfCells() and re.search(rb"\nCELLS\s+[1-9]", path.read_bytes()):
        raise ValueError("it is cut short: its cells have no CELL_TYPES")
    notices: list[str] = []
    return Mesh(**dataset_arguments(dataset, notices), copy=False), notices


def _xml_reader(path: Path, kind: str) -> Any:
    from vtkmodules import vtkIOXML

    reader = getattr(vtkIOXML, f"vtkXML{kind}Reader")()
    reader.SetFileName(str(path))
    return reader


def _legacy_reader(path: Path) -> Any:
    from vtkmodules.vtkIOLegacy import vtkDataSetReader

    reader: Any = vtkDataSetReader()
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        file.seek(-1, os.SEEK_END)
        # VTK knows no byte order mark, and fills in zeros where text is cut off right after a digit.
        ending = b"\n" if _ASCII_LINE.search(head) and not file.read().isspace() else b""
    if head.startswith(b"#") and not ending:
        reader.SetFileName(str(path))
    else:
        text = path.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip() + ending
        reader.ReadFromInputStringOn()
        reader.SetBinaryInputString(text, len(text))
    for kind in ("Scalars", "ColorScalars", "Vectors", "Normals", "Tensors", "TCoords", "Fields"):
        getattr(reader, f"ReadAll{kind}On")()
    return reader
