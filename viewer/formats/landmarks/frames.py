"""The two frames of medical images, which differ in the signs of x and y."""

from viewer.geometry.arrays import Triple

USUAL_SPACE = "LPS"
"""3D Slicer takes a model as this unless its header says otherwise."""


def in_model_frame(position: Triple, frame: str, space: str | None) -> Triple:
    """A position given in `frame`, in the coordinates of a model whose header states `space`."""
    if frame.upper() not in ("LPS", "RAS"):
        raise ValueError(f'the coordinate system "{frame}" is neither LPS nor RAS')
    return position if frame.upper() == (space or USUAL_SPACE) else mirrored(position)


def mirrored(position: Triple) -> Triple:
    """From LPS to RAS, or back."""
    x, y, z = position
    return 0.0 - x, 0.0 - y, z
