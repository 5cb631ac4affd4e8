"""Closed shells: their orientation, their winding numbers and their integrals."""
