"""From an image back to the surfaces that use it."""
