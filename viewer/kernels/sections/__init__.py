"""Cutting triangles with a plane, and filling the outline that this leaves."""
