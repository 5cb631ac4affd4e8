"""Binary STL: a header, a count, and fifty bytes a facet."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.assembly.faces import new_scene, varies, with_only_object
from viewer.progress import report
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.mesh import Mesh

HEADER_BYTES = 84
_FACET = np.dtype([("normal", "V12"), ("corners", "V36"), ("spare", "<u2")])
_BLOCK_FACETS = 16_384


def declared_size(header: bytes) -> int:
    return HEADER_BYTES + int.from_bytes(header[80:HEADER_BYTES], "little") * _FACET.itemsize


def read_binary(path: Path) -> Scene:
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
        scene = new_scene(Z_UP, header)
        count = _facet_count(scene, header, path.stat().st_size)
        corners, spares = np.empty(count, "V36"), np.empty(count, np.uint16)
        for start in range(0, count, _BLOCK_FACETS):
            report(f"Reading {path.name}", start / count)
            length = min(_BLOCK_FACETS, count - start)
            facets = np.frombuffer(file.read(length * _FACET.itemsize), _FACET, length)
            corners[start : start + length], spares[start : start + length] = (
                facets["corners"],
                facets["spare"],
            )
    vertices, triangles = (
        corners.view("<f4").reshape(-1, 3),
        np.arange(3 * count, dtype=np.int32).reshape(-1, 3),
    )
    colors = _colors(header, spares)
    # Meshers and scanners put a facet's region there.
    labels = {"attribute": spares} if colors is None and varies(spares) else None
    mesh = Mesh(vertices, triangles, colors=colors, face_data=labels, copy=False)
    return with_only_object(scene, mesh, path)


def _facet_count(scene: Scene, header: bytes, size: int) -> int:
    if len(header) < HEADER_BYTES:
        raise ValueError("the file is cut short in its header")
    declared = (declared_size(header) - HEADER_BYTES) // _FACET.itemsize
    present, rest = divmod(size - HEADER_BYTES, _FACET.itemsize)
    if declared > present:
        raise ValueError(
            f"the file is cut short or not STL: it declares {declared:,} facets and holds {present:,}"
        )
    if (
        declared == 0 and present and not rest and any(header)
    ):  # A program that streams cannot go back to count.
        scene.notices.append(f"The header declares no facets; the {present:,} that follow it were read.")
        return present
    if present > declared:
        scene.notices.append(
            f"{size - declared_size(header):,} bytes after the declared facets were skipped."
        )
    return declared


def _colors(header: bytes, spares: NDArray[np.uint16]) -> NDArray[np.uint8] | None:
    """For each vertex, from its facet's spare bits: five a channel, and the top one as a switch."""
    _, from_magics, after = header[:80].partition(b"COLOR=")
    if not from_magics and spares.max(initial=0) < 0x8000:
        return None
    # Magics clears the switch for a facet's own colour, with red lowest. Others set it, with blue lowest.
    own, shifts = (spares < 0x8000, (0, 5, 10)) if from_magics else (spares >= 0x8000, (10, 5, 0))
    if from_magics and not spares.any():  # Left blank, not painted black.
        own[:] = False
    colors = np.full((len(spares), 4), 255, np.uint8)
    for channel, shift in enumerate(shifts):
        default = after[channel] if len(after) >= 3 else 204
        colors[:, channel] = np.where(own, ((spares >> shift) & 31) * 255 // 31, default)
    return np.repeat(colors, 3, axis=0)
