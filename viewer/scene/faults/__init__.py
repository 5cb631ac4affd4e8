"""The mesh check: open edges, flipped, doubled and degenerate faces, non-manifold edges and bad UVs."""
