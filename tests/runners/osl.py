"""Execute OSL in Cycles, as Check Parity does."""

import bpy

from noiseloom.blender.data.node_writer import NodeWriter
from noiseloom.blender.nodes.osl_scripts import CompileError, compile_node
from noiseloom.blender.tools.osl_sampling import run

__all__ = ["CompileError", "add_script", "run"]


def add_script(material, source: str):
    """Empty the material, and return a Script node that runs the source."""
    node = NodeWriter.for_material(material).add("ShaderNodeScript")
    node.script = bpy.data.texts.new("Script")
    node.script.from_string(source)
    compile_node(node)
    return node
