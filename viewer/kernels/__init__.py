"""Compiled code: intersection tests, BVH building and traversal."""
