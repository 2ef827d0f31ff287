"""A recipe as shader code. Each target is a dialect of the one printer, and a template around what it prints."""

from .languages import LANGUAGES, language_of
from .saving import language_for, save_shader
from .source import LOOKUPS, lookup_textures, shader

__all__ = ["LANGUAGES", "LOOKUPS", "language_for", "language_of", "lookup_textures", "save_shader", "shader"]
