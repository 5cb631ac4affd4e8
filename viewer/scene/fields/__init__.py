"""Fields: the values on a scene's meshes, and how they are shown as colours."""
