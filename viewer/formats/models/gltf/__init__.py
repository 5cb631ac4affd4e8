"""glTF 2.0, as .gltf with its buffers or as .glb."""

from viewer.formats.models.gltf.reading import read

__all__ = ["read"]
