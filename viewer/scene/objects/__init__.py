"""A scene's objects: their hierarchy in flat arrays, their paths, and a handle on each."""
