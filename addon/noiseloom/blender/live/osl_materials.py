"""Keep an OSL material in step with its recipe, and with the coordinates of the displacement that it sits on."""

import zlib
from functools import partial

from bpy.types import Text

from ...recipe.model import Recipe
from ...shaders.controls import controls
from ...shaders.source import material_script, shown_range
from ..data import keyframes, recipes
from ..data.datablocks import assign_material, is_shared
from ..data.types import ID, Material, MaterialSlot, Node, NodeSocket, Object, Scene, Texture, blend_data
from ..nodes import osl_coordinates, osl_material, osl_scripts
from ..nodes.osl_coordinates import Placement
from ..nodes.osl_material import RANGE, SCRIPT
from . import scheduler, undo_guard
from .borrowers import Borrower
from .result import Result, Round

_SENT = "sent"  # This holds the value that each socket last got from the recipe.


class OslMaterial(Result[Material]):
    collection = "materials"

    @staticmethod
    def applies_to(block: Material) -> bool:
        return bool(block.is_property_set("noiseloom") and block.noiseloom.recipe and block.node_tree)

    def sources(self, block: Material) -> list[ID | None]:
        objects = {slot.id_data for slot in _slots(block)}
        anchors = [obj.noiseloom.space_object for obj in objects if obj.is_property_set("noiseloom")]
        return [block.noiseloom.recipe, *objects, *anchors]

    def update(self, block: Material, now: Round) -> None:
        if osl_scripts.obstacle():
            return
        texture = block.noiseloom.recipe
        for material, placement in _share_out(block).items():
            if script := _script_node(material):
                try:
                    recipe = recipes.read(texture, now.depsgraph)
                    self.follows_time = recipe.moves()
                    self.is_animated = bool(
                        recipe.moves() or texture.animation_data or (placement and placement.anchor)
                    )
                    _send(material, script, recipe, recipes.time(texture, now.scene, now.depsgraph))
                except ValueError:
                    if script.bytecode:
                        osl_scripts.switch_off(script)
                    raise
                if placement:
                    osl_coordinates.apply(material, script, placement, now.depsgraph)
                if now.is_render:
                    keyframes.evaluate_again(material.node_tree)


def create(texture: Texture, scene: Scene, strength: float, displaces: bool) -> Material:
    """Raises ValueError, and then leaves nothing behind."""
    recipe, material = recipes.read(texture), blend_data().materials.new(texture.name)
    script = osl_material.add_script(material)
    try:
        _compile(material, script, recipe)
    except ValueError:
        blend_data().batch_remove([script.script, material])
        raise
    osl_material.wire(material, script, strength, displaces)
    material.noiseloom.recipe, material.noiseloom[_SENT] = texture, {}
    _send(material, script, recipe, recipes.time(texture, scene))
    return material


def _slots(material: Material) -> list[MaterialSlot]:
    objects = filter(None, (user.find() for user in scheduler.readers(material, Borrower)))
    return [slot for obj in objects for slot in obj.material_slots if slot.material == material]


def _share_out(material: Material) -> dict[Material, Placement | None]:
    """Objects that share the material but need other coordinates get a copy of it. None leaves its nodes alone."""
    groups: dict[Placement | None, list[MaterialSlot]] = {}
    for slot in _slots(material):
        groups.setdefault(osl_coordinates.wanted(slot.id_data, material), []).append(slot)
    waiting = sorted(filter(None, groups), key=lambda placement: placement.key != osl_coordinates.wired(material))
    is_free = waiting and (waiting[0].key == osl_coordinates.wired(material) or None not in groups)
    placements = {material: waiting.pop(0) if is_free else None}
    for placement in waiting:
        placements[copy := material.copy()] = placement
        for slot in groups[placement]:
            undo_guard.link(
                slot.id_data, partial(_get_material, slot.slot_index), partial(_set_material, slot.slot_index), copy
            )
            scheduler.wake(slot.id_data)
    return placements


def _get_material(index: int, obj: Object) -> Material:
    return obj.material_slots[index].material


def _set_material(index: int, obj: Object, material: Material) -> None:
    assign_material(obj.material_slots[index], material)


def _checksum(source: str) -> str:
    return f"{zlib.crc32(source.encode()):08x}"


def _holds_our_code(material: Material, node: Node) -> bool:
    return bool(node.script and _checksum(node.script.as_string()) == material.noiseloom.checksum)


def _script_node(material: Material) -> Node | None:
    """By its name, or once the user has changed that, by its code."""
    nodes = material.node_tree.nodes
    renamed = (node for node in nodes if node.type == "SCRIPT" and _holds_our_code(material, node))
    return nodes.get(SCRIPT) or next(renamed, None)


def _compile(material: Material, script: Node, recipe: Recipe) -> None:
    """Unless the node already runs this text, or has refused it."""
    source, state = material_script(recipe), material.noiseloom
    if script.script and _checksum(source) == state.checksum:
        if state.fault.startswith(osl_scripts.REFUSED):
            raise ValueError(state.fault)
        if script.bytecode:
            return
    text, is_ours = script.script, _holds_our_code(material, script)
    if text and not is_ours:
        text.use_fake_user = True  # Otherwise saving would drop what the user wrote.
    # A copied material shares the text at first.
    if not is_ours or is_shared(text):
        text = blend_data().texts.new(f"{material.name}.osl")
    text.from_string(source)
    if script.script != text:
        undo_guard.link(material, partial(_get_text, script.name), partial(_set_text, script.name), text)
        text.use_fake_user = False
    state.checksum = _checksum(source)
    try:
        osl_scripts.compile_node(script)
        state.fault = ""
    except osl_scripts.CompileError as error:
        state.fault = str(error)
        raise


def _get_text(node: str, material: Material) -> Text | None:
    text: Text | None = material.node_tree.nodes[node].script
    return text


def _set_text(node: str, material: Material, text: Text | None) -> None:
    osl_scripts.set_text(material.node_tree.nodes[node], text)


def _sockets(material: Material, script: Node) -> dict[str, NodeSocket]:
    sockets = {socket.identifier: socket for socket in script.inputs}
    if ends := material.node_tree.nodes.get(RANGE):
        sockets["low"], sockets["high"] = ends.inputs[1], ends.inputs[2]
    return sockets


def _send(material: Material, script: Node, recipe: Recipe, time: float) -> None:
    """Send only what changed in the recipe, so that a socket keeps the user's own value until then."""
    sent = material.noiseloom[_SENT]
    for name in sent.keys() - _sockets(material, script).keys():
        del sent[name]  # Compiling may bring the socket back, at zero.
    _compile(material, script, recipe)
    low, high = shown_range(recipe)
    values = {control.socket: control.value for control in controls(recipe)}
    values |= {"Time": time * recipe.moves(), "low": low, "high": high}
    for name, socket in _sockets(material, script).items():
        if name in values and sent.get(name) != values[name]:
            socket.default_value = sent[name] = values[name]
