"""3MF, with its materials and production extensions."""

from viewer.formats.models.threemf.reading import read

__all__ = ["read"]
