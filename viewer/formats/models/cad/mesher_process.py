"""The call of the mesher. It can crash, so a child process makes it, which imports no more than this."""

import sys
from typing import Literal, TypeAlias

CadFormat: TypeAlias = Literal["STEP", "IGES"]

# A chord strays by at most this share of its edge's size, and turns by at most this many radians.
_DEFLECTION, _ANGLE = 0.005, 0.2


def to_glb(text: bytes, kind: CadFormat, merged: bool) -> bytes:
    # cascadio would import it wherever it is installed, which takes longer than most parts do.
    sys.modules["trimesh"] = None  # type: ignore[assignment]
    import cascadio

    glb = cascadio.load(
        text,
        file_type="step" if kind == "STEP" else "iges",
        tol_linear=_DEFLECTION,
        tol_angular=_ANGLE,
        tol_relative=True,
        merge_primitives=merged,
        include_brep=merged,
    )
    if not glb:
        raise ValueError(f"its {kind} data is damaged, or holds no surface that can be shown")
    return glb
