"""Displacement in Blender: attributes written by the add-on, and a modifier that applies them without it."""

from . import add_menu, carriers, operators, panel, refresh, renaming, settings

MODULES = (settings, renaming, refresh, carriers, operators, add_menu, panel)
