"""The add-on itself: the only code that imports Blender's modules."""
