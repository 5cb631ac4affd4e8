"""OpenGL objects: programs, buffers, render targets, and the scene on the GPU."""
