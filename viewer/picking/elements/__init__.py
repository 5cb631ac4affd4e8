"""Objects, faces and vertices, in the file's own terms."""

from viewer.picking.elements.selections import selection_table

__all__ = ["selection_table"]
