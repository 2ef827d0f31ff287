"""Grids and maps, on plain arrays."""
