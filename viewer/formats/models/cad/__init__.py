"""STEP and IGES, made into triangles by Open CASCADE through cascadio."""
