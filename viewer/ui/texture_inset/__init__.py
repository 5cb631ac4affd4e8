"""The texture inset, and the choice of a channel."""
