"""Measurements, from the points that were picked."""

from viewer.picking.measuring.measurements import measure

__all__ = ["measure"]
