"""Execute OSL in Cycles, as Check Parity does."""

import bpy

from noiseloom.blender.shading.osl_sampling import run
from noiseloom.blender.shading.scripts import CompileError, compile_node, new_material_tree

__all__ = ["CompileError", "add_script", "run"]


def add_script(material, source: str):
    """Empty the material, and return a Script node that runs the source."""
    node = new_material_tree(material).nodes.new("ShaderNodeScript")
    node.script = bpy.data.texts.new("Script")
    node.script.from_string(source)
    compile_node(node)
    return node
