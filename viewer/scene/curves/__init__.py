"""Curves along a surface, as a scene keeps them."""
