"""Closest-point queries."""
