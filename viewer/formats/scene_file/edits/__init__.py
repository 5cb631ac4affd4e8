"""What a scene file says of single objects: their changes, hidden faces, and which part each edit means."""
