"""What the hosts raise."""


class GraphicsError(RuntimeError):
    """There is no display or no OpenGL 3.3. The message says what is missing, and what still works."""
