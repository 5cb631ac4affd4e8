"""The hosts of a controller: the GLFW window and the offscreen context."""
