"""Choosing a writer by the file's name."""

from pathlib import Path

from viewer.formats.common.atomic import PathLike, SaveError, write_atomically
from viewer.formats.writers.appearance import with_material_colors, with_textures_beside
from viewer.formats.writers.extracting import selection_mesh
from viewer.formats.writers.plain import write_stl, write_xyz
from viewer.formats.writers.ply import write_ply
from viewer.formats.writers.vtp import write_vtp
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh

_WRITERS = {".ply": write_ply, ".vtp": write_vtp, ".stl": write_stl, ".xyz": write_xyz}
MESH_SUFFIXES, CLOUD_SUFFIXES = (".ply", ".vtp", ".stl"), (".ply", ".vtp", ".xyz")


def suffixes_for(scene: Scene, selection: Selection) -> tuple[str, ...]:
    """Those of the formats that can hold it."""
    shapes = map(scene.shape_of, scene.with_descendants(selection.objects))
    has_faces = any(isinstance(shape, Mesh) and len(shape.triangles) for shape in shapes)
    return MESH_SUFFIXES if has_faces and selection.mode != "vertex" else CLOUD_SUFFIXES


def save_selection(scene: Scene, path: PathLike, selection: Selection | None = None) -> None:
    """Write the scene's selection, or this one, in world coordinates. Raises SaveError."""
    if (write := _WRITERS.get(Path(path).suffix.lower())) is None:
        raise SaveError(path, f"the name of a mesh or a cloud ends in one of {' '.join(_WRITERS)}")
    try:
        mesh = selection_mesh(scene, scene.selection if selection is None else selection)
        with write_atomically(path, scene.files) as file:
            mesh, textures = with_textures_beside(mesh, Path(path)) if write is write_ply else (mesh, [])
            write(file, with_material_colors(mesh), _notes(scene) + textures)
    except ValueError as error:
        raise SaveError(path, str(error)) from None


def _notes(scene: Scene) -> list[str]:
    """In the words that readers look for in a header."""
    unit = [f"units: {scene.unit}"] if scene.unit and scene.unit.isascii() else []
    return unit + ([f"SPACE={scene.space}"] if scene.space else [])
