"""Writing a selection as a mesh or a cloud."""

from viewer.formats.writers.extracting import selection_mesh
from viewer.formats.writers.saving import CLOUD_SUFFIXES, MESH_SUFFIXES, save_selection, suffixes_for

__all__ = ["CLOUD_SUFFIXES", "MESH_SUFFIXES", "save_selection", "selection_mesh", "suffixes_for"]
