"""Names for units of length."""

import math

METRES = {"nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "dm": 0.1, "m": 1.0, "km": 1e3}
METRES |= {"in": 0.0254, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344}


def unit_name(metres: float) -> str | None:
    """For a unit of this many metres. Files often round it to float32."""
    for name, length in METRES.items():
        if math.isclose(metres, length, rel_tol=1e-6):
            return name
    return f"\N{MULTIPLICATION SIGN} {metres:g} m" if 0 < metres < math.inf else None
