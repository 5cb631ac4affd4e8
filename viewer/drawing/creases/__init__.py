"""The sharp and the open edges of parts, drawn as lines on their surfaces."""
