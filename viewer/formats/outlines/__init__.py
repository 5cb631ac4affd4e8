"""A section's outline as a drawing at true scale."""

from pathlib import Path

from viewer.formats.common.atomic import PathLike, SaveError, write_atomically
from viewer.formats.outlines.dxf import dxf_bytes
from viewer.formats.outlines.parts import outlined_parts
from viewer.formats.outlines.svg import svg_bytes
from viewer.scene.scene import Scene

_WRITERS = {".svg": svg_bytes, ".dxf": dxf_bytes}


def save_outline(scene: Scene, path: PathLike, index: int = 0) -> None:
    """Write the outline of `scene.sections[index]`, as seen from the removed side. Raises SaveError."""
    if (write := _WRITERS.get(Path(path).suffix.lower())) is None:
        raise SaveError(path, f"the name of an outline ends in {' or '.join(_WRITERS)}")
    if not (parts := outlined_parts(scene, index)):
        raise SaveError(path, "the section cuts no surface")
    with write_atomically(path, scene.files) as file:
        file.write(write(parts, scene.unit))
