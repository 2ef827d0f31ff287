"""The recipe as a shader: exported, in the viewport, in Cycles and on the GPU."""
