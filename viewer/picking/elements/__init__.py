"""Objects, faces and vertices, in the file's own terms."""

from viewer.picking.elements.selections import selection_table
from viewer.picking.elements.visibility import hide_selection, isolate_selection

__all__ = ["hide_selection", "isolate_selection", "selection_table"]
