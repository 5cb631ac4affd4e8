"""The JSON scene file: objects by reference, with their edits, sections and annotations."""

from viewer.formats.scene_file.file_units import set_file_unit
from viewer.formats.scene_file.library import combine, read
from viewer.formats.scene_file.missing import missing_files
from viewer.formats.scene_file.reloading import reload, reread
from viewer.formats.scene_file.saving import encode, save, scene_path

__all__ = [
    "combine",
    "encode",
    "missing_files",
    "read",
    "reload",
    "reread",
    "save",
    "scene_path",
    "set_file_unit",
]
