"""Welding, half-edge pairing and flood fills on triangle meshes."""
