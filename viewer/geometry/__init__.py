"""Transforms, bounds and polygons, on plain arrays."""
