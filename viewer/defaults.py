"""What the window, the command line and Python must agree on to give the same answer."""

DEFAULT_SIZE = (1280, 720)
