"""The name of the landmark file beside a model. Every start asks for it, and few need the formats."""

from pathlib import Path

from viewer.formats.common.atomic import PathLike


def sidecar_of(model_path: PathLike) -> Path:
    """It holds the model's whole name, so skull.ply and skull.stl have one each."""
    path = Path(model_path)
    return path.with_name(f"{path.name}.landmarks.json")
