"""Objects, meshes, camera, sections and landmarks: plain data."""
