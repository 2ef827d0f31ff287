"""Recipes: their settings, their files, and the traced function that each one stands for."""
