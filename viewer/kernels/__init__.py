"""Compiled code: intersection tests, tree building and traversal."""
