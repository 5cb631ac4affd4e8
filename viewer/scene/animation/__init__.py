"""Keyframes, skins and morph targets, and the pose that they give a scene."""
