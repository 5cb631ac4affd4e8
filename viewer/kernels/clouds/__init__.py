"""Nearest neighbours in a point cloud, the graph that they make, and its local planes."""
