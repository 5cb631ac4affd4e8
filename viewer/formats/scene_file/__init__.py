"""The JSON scene file: objects by reference, with their edits, sections and annotations."""

from viewer.formats.scene_file.library import combine, read
from viewer.formats.scene_file.reloading import reload
from viewer.formats.scene_file.saving import encode, save, scene_path

__all__ = ["combine", "encode", "read", "reload", "save", "scene_path"]
