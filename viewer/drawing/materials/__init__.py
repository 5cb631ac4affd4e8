"""Materials as the shaders take them."""
