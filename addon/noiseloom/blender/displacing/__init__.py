"""Displacement in Blender: attributes written by the add-on, and a modifier that applies them without it."""

from . import add_menu, carriers, operators, panel, refresh, settings

MODULES = (settings, refresh, carriers, operators, add_menu, panel)
