"""FBX, binary or ASCII, through ufbx."""

from viewer.formats.models.fbx.reading import read

__all__ = ["read"]
