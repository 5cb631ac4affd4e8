"""The bounding volume hierarchy (BVH): its nodes, its builder, its refit and a general traversal."""
