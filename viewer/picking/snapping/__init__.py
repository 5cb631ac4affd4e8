"""Snapping, and picks of points and lines: the best visible candidate near a pixel."""

from viewer.picking.snapping.snaps import snap

__all__ = ["snap"]
