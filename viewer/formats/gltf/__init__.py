"""glTF 2.0, as .gltf with its buffers or as .glb."""

from viewer.formats.gltf.reading import read, read_bytes

__all__ = ["read", "read_bytes"]
