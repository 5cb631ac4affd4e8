"""Level of detail (LOD), and the budget of a frame."""
