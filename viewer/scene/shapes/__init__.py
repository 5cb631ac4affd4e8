"""Meshes and spheres, with their attributes and materials."""
