"""Shortest paths on a triangle mesh."""
