"""Model files: a module or a package for each format."""
