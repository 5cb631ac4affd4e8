"""The top-level BVH (TLAS) over the objects, each an instance of a bottom-level one (BLAS)."""
