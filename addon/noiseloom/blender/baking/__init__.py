"""Bake maps into images and files."""

from . import images, operators, settings

MODULES = (settings, images, operators)
