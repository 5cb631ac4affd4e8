"""The viewer in a window of the system, through GLFW."""
