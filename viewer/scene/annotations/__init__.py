"""Landmarks and measurements, and the anchors that tie them to a model."""

from viewer.scene.annotations.types import Anchor, Landmark, Measurement, Operand

__all__ = ["Anchor", "Landmark", "Measurement", "Operand"]
