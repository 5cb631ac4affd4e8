"""STEP, made into triangles by Open CASCADE through cascadio."""

from viewer.formats.models.step.reading import read

__all__ = ["read"]
