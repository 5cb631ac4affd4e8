"""The window, its loop and the offscreen context."""
