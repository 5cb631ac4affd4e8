"""A scene's shapes, gathered into few draw calls."""
