"""The hosts of a controller: the GLFW window, the offscreen context and the notebook."""
