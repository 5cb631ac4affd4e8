"""What a script can do with a live viewer, whichever host shows it."""
