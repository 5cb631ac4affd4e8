"""VTK's legacy and XML files. VTK itself reads them, in a child process, since broken ones can crash it."""

import codecs
import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from viewer.formats.common.budget import Budget
from viewer.formats.common.extras import require
from viewer.formats.common.isolation import run_isolated
from viewer.formats.common.text import decode
from viewer.formats.models.assembly.faces import new_scene, with_only_object
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.vtk_datasets import dataset_arguments

_HEAD_BYTES = 2**16
_LEGACY_START = re.compile(rb"\s*#\s*vtk DataFile", re.IGNORECASE)
_ASCII_LINE = re.compile(rb"^\s{0,9}ASCII\s", re.IGNORECASE | re.MULTILINE)
_XML_TYPE = re.compile(rb"<VTKFile\s[^>]*?\btype\s*=\s*[\"'](\w+)")
_XML_TYPES = ("PolyData", "UnstructuredGrid", "StructuredGrid", "RectilinearGrid", "ImageData")
_BYTES_A_POINT = 24
_PLACE_IN_SOURCE = re.compile(r"^(ERROR|Warning|Generic Warning): In .*\n(vtk\w+ \(\w+\): )?", re.MULTILINE)
# The legacy readers only warn of a file that ends early, and leave the rest of the array unset.
_FAULT = re.compile(r"error|unsupported|cannot|unrecognized|does not match", re.IGNORECASE)


def read(path: Path) -> Scene:
    require("vtkmodules", "VTK")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        file.seek(max(path.stat().st_size - _HEAD_BYTES, 0))
        tail = file.read()
    is_legacy = bool(_LEGACY_START.match(head.removeprefix(codecs.BOM_UTF8)))
    kind = None if is_legacy else _xml_type(head)
    _check_declared_size(head, path.stat().st_size)
    if not is_legacy and b"</VTKFile" not in tail:  # VTK does not notice appended data that ends early.
        raise ValueError("it is cut short: </VTKFile> is missing")
    seconds = 60 + path.stat().st_size / 50_000
    mesh, notices = run_isolated(_read_mesh, path.absolute(), kind, library="VTK", seconds=seconds)
    scene = new_scene(Z_UP, b"\n".join(head.splitlines()[1:2]) if is_legacy else b"")
    scene.notices += notices
    return with_only_object(scene, mesh, path)


def _xml_type(head: bytes) -> str:
    if (found := _XML_TYPE.search(head)) is None:
        raise ValueError('it is not a VTK file: it has neither "# vtk DataFile" nor <VTKFile> at its start')
    if b"<!ENTITY" in head[: found.start()]:
        raise ValueError("its XML declares entities, which could expand without limit")
    if (kind := found[1].decode()) not in _XML_TYPES:
        raise ValueError(f"it is a VTK {kind} file, which only lists others; open one of those")
    return kind


def _check_declared_size(head: bytes, stored_bytes: int) -> None:
    """A grid is declared in a few bytes, and VTK allocates what is declared before it reads."""
    counts = [int(n) for n in re.findall(rb"(?:NumberOf\w+=.|\nPOINTS\s+|\nCELLS\s+)(\d{1,30})", head)]
    for found in re.findall(rb"\nDIMENSIONS((?:\s+\d{1,30}){3})", head):
        counts.append(math.prod(map(int, found.split())))
    for found in re.findall(rb"Extent=.((?:\s*-?\d{1,30}\b){6})", head):
        ends = [int(end) for end in re.findall(rb"-?\d+", found)]
        counts.append(math.prod(abs(high - low) + 1 for low, high in zip(ends[::2], ends[1::2], strict=True)))
    budget = Budget()
    budget.allow_for(stored_bytes)
    budget.spend(max(counts, default=0) * _BYTES_A_POINT)


@np.errstate(all="ignore")
def _read_mesh(path: Path, xml_type: str | None) -> tuple[Mesh, list[str]]:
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
        head = file.read(_HEAD_BYTES)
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
