"""A scene's BVHs, kept in step with its journal."""
