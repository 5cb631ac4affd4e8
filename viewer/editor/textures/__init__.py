"""Channels of a material, the texels of a hit, and the texture inset."""
