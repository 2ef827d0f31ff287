"""Procedural noise with exact gradients, for Blender, NumPy, GLSL and OSL."""

from .parameters import RecipeError
from .recipe.layer import Layer, Warp
from .recipe.model import Recipe
from .recipe.modifiers import Mask, Shape
from .sampling import sample, sample_curl, sample_gradient, sample_grid
from .shaders import lookup_textures, save_shader, shader

__all__ = [
    "Layer",
    "Mask",
    "Recipe",
    "RecipeError",
    "Shape",
    "Warp",
    "lookup_textures",
    "register",
    "sample",
    "sample_curl",
    "sample_gradient",
    "sample_grid",
    "save_shader",
    "shader",
    "unregister",
]


def register() -> None:
    """Add the panel and the operators to Blender."""
    from .blender import registration

    registration.register()


def unregister() -> None:
    from .blender import registration

    registration.unregister()
