"""Draws a scene and its highlights with moderngl."""
