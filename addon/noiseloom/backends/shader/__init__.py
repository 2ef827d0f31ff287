"""Shader text: one printer, and a dialect record per language."""
