"""What is inside a mesh. Caps, wall thickness, volumes and signs all take it from here."""
