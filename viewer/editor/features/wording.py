"""Features and measurements as the window writes them."""

from viewer.editor.overlay.readout import Scale, reading_rows
from viewer.picking.features.describing import DIAMETER, describe
from viewer.picking.features.feature import Feature
from viewer.picking.measuring.reading import Reading
from viewer.scene.annotations.types import Measurement

_DRAWN_DIAMETER = "Ø"
"""The interface's font has no diameter sign, but it has this letter."""
_SYMBOLS = {"diameter": _DRAWN_DIAMETER, "radius": "R"}


def feature_title(feature: Feature, scale: Scale) -> str:
    return describe(feature, scale.number, scale.unit).replace(DIAMETER, _DRAWN_DIAMETER)


def feature_detail(feature: Feature, scale: Scale) -> str:
    """Its area and, where it is fitted to noisy points, how well it fits and over what extent."""
    parts = [f"Area {scale.area(feature.cad_area or feature.area)}"] if feature.area else []
    if feature.rms is not None and not feature.exact:
        parts.append(f"RMS {feature.rms * scale.factor:.2g} {scale.unit or ''}".rstrip())
        if feature.extent and feature.kind != "plane":
            parts.append("over " + " × ".join(f"{side * scale.factor:.4g}" for side in feature.extent))  # noqa: RUF001
    return ", ".join(parts)


def main_value(reading: Reading, scale: Scale) -> str:
    """Empty where there is a problem."""
    return _SYMBOLS.get(reading.headline, "") + reading_rows(reading, scale)[0][1] if reading.values else ""


def reading_label(measurement: Measurement, reading: Reading, scale: Scale) -> str:
    """What stands beside a measurement in the picture."""
    text = reading.problem or main_value(reading, scale)
    if reading.feature and reading.feature.kind != "freeform":
        text = feature_title(reading.feature, scale)
    return f"{measurement.name}: {text}" if measurement.name else text
