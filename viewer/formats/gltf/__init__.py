"""glTF 2.0, as .gltf with its buffers or as .glb."""

from viewer.formats.gltf.reading import read

__all__ = ["read"]
