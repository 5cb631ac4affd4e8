"""VTK's legacy and XML files. VTK itself reads them, in a child process, since broken ones can crash it."""

import codecs
import math
import re
from pathlib import Path

from viewer.formats.common.budget import Budget
from viewer.formats.common.extras import require
from viewer.formats.common.isolation import run_isolated
from viewer.formats.models.assembly.faces import new_scene, with_only_object
from viewer.formats.models.vtk_process import HEAD_BYTES, read_mesh
from viewer.scene.scene import Z_UP, Scene

_LEGACY_START = re.compile(rb"\s*#\s*vtk DataFile", re.IGNORECASE)
_XML_TYPE = re.compile(rb"<VTKFile\s[^>]*?\btype\s*=\s*[\"'](\w+)")
_XML_TYPES = ("PolyData", "UnstructuredGrid", "StructuredGrid", "RectilinearGrid", "ImageData")
_BYTES_A_POINT = 24


def read(path: Path) -> Scene:
    require("vtkmodules", "VTK")
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        file.seek(max(path.stat().st_size - HEAD_BYTES, 0))
        tail = file.read()
    is_legacy = bool(_LEGACY_START.match(head.removeprefix(codecs.BOM_UTF8)))
    kind = None if is_legacy else _xml_type(head)
    _check_declared_size(head, path.stat().st_size)
    if not is_legacy and b"</VTKFile" not in tail:  # VTK does not notice appended data that ends early.
        raise ValueError("it is cut short: </VTKFile> is missing")
    seconds = 60 + path.stat().st_size / 50_000
    mesh, notices = run_isolated(read_mesh, path.absolute(), kind, library="VTK", seconds=seconds)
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
