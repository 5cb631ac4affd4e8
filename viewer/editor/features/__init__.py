"""Features in the window: finding them without holding up a frame, and putting them into words."""
