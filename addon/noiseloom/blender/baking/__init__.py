"""Bake maps into images and files."""

from . import command, images, operators, panel, progress, settings, upkeep

MODULES = (settings, images, upkeep, progress, operators, panel, command)
