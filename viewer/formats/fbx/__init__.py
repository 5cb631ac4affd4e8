"""FBX, binary or ASCII, through ufbx."""

from viewer.formats.fbx.reading import read

__all__ = ["read"]
