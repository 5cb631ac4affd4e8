"""Anchors as files store them, and their way back onto a model."""
