"""What lies behind a part of the picture."""
