"""Bake maps into images and files."""

from . import command, exporting, images, map_operators, operators, panel, progress, settings, upkeep

MODULES = (settings, images, upkeep, progress, operators, exporting, map_operators, panel, command)
