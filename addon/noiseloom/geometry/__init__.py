"""Displacement and its normals, on plain arrays. Vectors are stored as planes: shape (3, count)."""
