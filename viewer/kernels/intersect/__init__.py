"""A ray against a sphere, a box, a triangle or an alpha mask."""
