"""The edges that a person sees on a part: chains of creases, split into lines, circles and arcs."""
