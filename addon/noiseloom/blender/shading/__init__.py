"""The recipe as a shader: exported, in the viewport, in Cycles and on the GPU."""

from . import export, material, panels, parity, preview, preview_meshes

MODULES = (export, preview_meshes, preview, material, parity, panels)
