"""The attributes in which a displacement is stored."""

# The manual promises these four to materials and Geometry Nodes.
OFFSET, NORMAL, HEIGHT, SLOPE = RESULTS = tuple(f"noiseloom_{name}" for name in ("offset", "normal", "height", "slope"))

# A leading dot hides the others from Blender's lists and from its exporters.
REST = ".noiseloom_rest"  # The positions for which the offsets and normals hold.
ANCHOR = ".noiseloom_anchor"  # From each split vertex to the one that it follows, as a difference of indices.
SAMPLE = ".noiseloom_sample"  # For each corner of a creased mesh, the number of its normal in a baked frame.
DISPLACED = ".noiseloom_displaced"  # Only the modifier's output has it, so a mesh that has it was applied by Blender.
WORKING = (REST, ANCHOR, SAMPLE, DISPLACED)
