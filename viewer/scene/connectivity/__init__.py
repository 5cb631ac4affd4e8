"""How the triangles of a mesh meet: adjacency and creases, each built on first use and cached."""
