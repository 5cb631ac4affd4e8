"""Frustum queries, for regions, snapping, and picks of points and lines."""
