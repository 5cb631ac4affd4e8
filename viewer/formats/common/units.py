"""Names for units of length, for the readers."""

from viewer.scene.units import METRES, unit_name

__all__ = ["METRES", "unit_name"]
