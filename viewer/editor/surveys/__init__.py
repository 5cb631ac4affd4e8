"""Laser surveys: their classes, which stay hidden whatever the points are coloured by."""
