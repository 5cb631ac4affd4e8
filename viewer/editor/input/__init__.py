"""The pointer, and the camera moves that it makes."""
