"""Planes, cylinders, cones, spheres, tori, lines and circles, and their least-squares fits to points."""
