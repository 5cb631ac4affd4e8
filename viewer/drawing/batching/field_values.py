"""How a field's values are laid out for the shaders."""

import numpy as np

ABSENT = np.float32(-3e38)
"""The value of a mesh that lacks the field, as color_map.glsl has it."""


def field_defines(vectors: bool, nearest_corner: bool) -> tuple[str, ...]:
    return "FIELD", *("VECTORS",) * vectors, *("NEAREST_CORNER",) * nearest_corner
