"""The render passes, and the targets that they draw into."""
