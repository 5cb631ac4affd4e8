"""Rays through both levels: the broad phase and the narrow phase."""
