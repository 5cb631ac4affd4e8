"""COLLADA 1.4 and 1.5. Read here, since the libraries for it round to float32 and reorder faces."""

from viewer.formats.models.collada.reading import read

__all__ = ["read"]
