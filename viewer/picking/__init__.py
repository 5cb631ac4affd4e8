"""The picker, its hits, snapping, regions and measuring."""
