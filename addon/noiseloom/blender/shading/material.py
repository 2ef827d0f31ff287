"""A Cycles material that runs the recipe as OSL, and stays in step with it."""

import zlib
from functools import partial
from typing import Any

import bpy

from ...recipe.model import Recipe
from ...shaders.controls import controls
from ...shaders.source import STRENGTH, material_script, shown_range
from .. import live, properties, recipes, undo_guard
from ..datablocks import is_shared
from ..node_writer import NodeWriter
from ..properties import props
from ..recipe_operators import RecipeOperator
from . import placement, scripts

SCRIPT, RANGE = "Noiseloom Script", "Noiseloom Range"  # the nodes' names
_SENT = "sent"  # the value that each socket last got from the recipe
_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD")
_COLORS = ((0.3, (0.02, 0.015, 0.013, 1.0)), (0.7, (0.7, 0.64, 0.56, 1.0)))

NoiseloomMaterial = properties.group(
    "NoiseloomMaterial",
    {
        "recipe": recipes.pointer("The recipe that this material's script follows"),
        "checksum": props.StringProperty(name="Checksum", description="Of the script that was last compiled"),
        "fault": props.StringProperty(name="Fault", description="Why the script does not run"),
    },
)


def create(texture: Any, scene: Any, strength: float, displaces: bool) -> Any:
    """Raises ValueError, and then leaves nothing behind."""
    recipe = recipes.read(texture)
    material: Any = bpy.data.materials.new(texture.name)
    nodes = NodeWriter.for_material(material)
    height = nodes.output("ShaderNodeValue", name=placement.STRENGTH, label="Strength")
    script = nodes.add("ShaderNodeScript", name=SCRIPT, label="Noiseloom", width=180)
    try:
        _compile(material, script, recipe)
    except ValueError:
        bpy.data.texts.remove(script.script)
        bpy.data.materials.remove(material)
        raise
    height.default_value, value = strength, script.outputs["Value"]
    nodes.feed(script.inputs["Strength"], height)
    ramp = nodes.add("ShaderNodeValToRGB", nodes.output("ShaderNodeMapRange", value, name=RANGE), width=180)
    for stop, (position, color) in zip(ramp.color_ramp.elements, _COLORS, strict=True):
        stop.position, stop.color = position, color
    surface = nodes.add("ShaderNodeBsdfPrincipled", ramp.outputs["Color"], width=180)
    nodes.feed(surface.inputs["Normal"], script.outputs["Normal"])
    offset = nodes.output("ShaderNodeDisplacement", value, 0.0, height) if displaces else None
    nodes.add("ShaderNodeOutputMaterial", surface.outputs[0], None, offset)
    nodes.arrange()
    if displaces:
        # Only this method lets the script read the surface from before the displacement.
        material.displacement_method = "BOTH"
    material.noiseloom.recipe, material.noiseloom[_SENT] = texture, {}
    placement.start(material)
    _update(material, script, recipe, recipes.time(texture, scene))
    return material


def _checksum(source: str) -> str:
    return f"{zlib.crc32(source.encode()):08x}"


def _holds_our_code(material: Any, node: Any) -> bool:
    return bool(node.script and _checksum(node.script.as_string()) == material.noiseloom.checksum)


def _script_node(material: Any) -> Any:
    """By its name, or once the user has changed that, by its code."""
    nodes = material.node_tree.nodes
    renamed = (node for node in nodes if node.type == "SCRIPT" and _holds_our_code(material, node))
    return nodes.get(SCRIPT) or next(renamed, None)


def _compile(material: Any, script: Any, recipe: Recipe) -> None:
    """Unless the node already runs this text, or has refused it."""
    source, kept = material_script(recipe), material.noiseloom
    is_settled = script.script and (script.bytecode or kept.fault.startswith(scripts.REFUSED))
    if is_settled and _checksum(source) == kept.checksum:
        return
    text, is_ours = script.script, _holds_our_code(material, script)
    if text and not is_ours:
        text.use_fake_user = True  # or saving would drop what the user wrote
    # A copied material shares the text at first.
    if not is_ours or is_shared(text):
        text = bpy.data.texts.new(f"{material.name}.osl")
    text.from_string(source)
    if script.script != text:
        undo_guard.link(material, partial(_get_text, script.name), partial(_set_text, script.name), text)
        text.use_fake_user = False
    kept.checksum = _checksum(source)
    scripts.compile_node(script)
    kept.fault = ""


def _get_text(node: str, material: Any) -> Any:
    return material.node_tree.nodes[node].script


def _set_text(node: str, material: Any, text: Any) -> None:
    scripts.set_text(material.node_tree.nodes[node], text)


def _sockets(material: Any, script: Any) -> dict[str, Any]:
    sockets = {socket.identifier: socket for socket in script.inputs}
    if ends := material.node_tree.nodes.get(RANGE):
        sockets["low"], sockets["high"] = ends.inputs[1:3]
    return sockets


def _update(material: Any, script: Any, recipe: Recipe, time: float) -> None:
    """Send only what changed in the recipe, so that a socket keeps the user's own value until then."""
    sent = material.noiseloom[_SENT]
    for name in sent.keys() - _sockets(material, script).keys():
        del sent[name]  # compiling may bring the socket back, at zero
    _compile(material, script, recipe)
    low, high = shown_range(recipe)
    values = {control.socket: control.value for control in controls(recipe)}
    values |= {"Time": time * recipe.moves(), "low": low, "high": high}
    for name, socket in _sockets(material, script).items():
        if name in values and sent.get(name) != values[name]:
            socket.default_value = sent[name] = values[name]


def _follow(scene: Any, depsgraph: Any) -> None:
    if scripts.obstacle():
        return
    placements = placement.share_out()
    for material in bpy.data.materials:
        kept = material.noiseloom  # type: ignore[attr-defined]
        script = kept.recipe and material.is_editable and material.node_tree and _script_node(material)
        if not script:
            continue
        try:
            recipe = recipes.read(kept.recipe, depsgraph)
            if recipe.moves() or kept.recipe.animation_data:
                live.protect_renders(scene)
            _update(material, script, recipe, recipes.time(kept.recipe, scene, depsgraph))
            if material in placements:
                placement.apply(material, script, placements[material], depsgraph)
        except ValueError as error:
            if kept.fault != str(error) or script.bytecode:
                print(f"Noiseloom: the material {material.name!r} has no noise. {error}")
                scripts.switch_off(script)
                kept.fault = str(error)


class NOISELOOM_OT_create_osl_material(RecipeOperator):
    """Give the selected objects a Cycles material that runs the recipe as OSL, and follows it"""

    bl_idname = "noiseloom.create_osl_material"
    bl_label = "Create OSL Material"

    strength: props.FloatProperty(
        name="Strength", description="The height of a value of 1", default=STRENGTH, step=1, precision=3, unit="LENGTH"
    )
    use_displacement: props.BoolProperty(
        name="True Displacement", description="Let Cycles move the vertices too; the mesh needs enough of them"
    )

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return scripts.obstacle() or super().obstacle(context)

    def run(self, context: Any) -> None:
        scene = context.scene
        objects = [obj for obj in context.selected_objects if obj.type in _SURFACES]
        if linked := [obj.name for obj in objects if not (obj.is_editable and obj.data.is_editable)]:
            raise ValueError(f"{linked[0]} is linked from another file; make it local first")
        material = create(scene.noiseloom_recipe, scene, self.strength, self.use_displacement)
        for obj in objects:
            if obj.active_material:
                obj.active_material.use_fake_user |= obj.active_material.users == 1  # or saving would drop it
            obj.active_material = material
        material.use_fake_user = not objects
        _follow(scene, context.evaluated_depsgraph_get())
        scene.render.engine, scene.cycles.shading_system = "CYCLES", True
        self.report({"INFO"}, f"Made {material.name}, and switched to Cycles with OSL (CPU or OptiX)")


CLASSES = (NoiseloomMaterial, NOISELOOM_OT_create_osl_material)
PROPERTIES = ((bpy.types.Material, "noiseloom", props.PointerProperty(type=NoiseloomMaterial)),)
HANDLERS = live.handlers(_follow)
