"""Make an OSL material sample the noise where its objects' displacement does, as that changes."""

from functools import partial
from typing import Any, NamedTuple

import bpy

from .. import live, undo_guard
from ..datablocks import assign_material
from ..displacing import stack
from ..displacing.node_groups import HEIGHT, OFFSET
from ..node_writer import NodeWriter

STRENGTH = "Noiseloom Strength"  # the node's name
_OURS = "noiseloom_placement"  # marks a node
_PLACED, _RELIEF = "placed", "relief"  # the placement that is wired, and the strength from before that
_COLUMN = "Noiseloom Axis {}"


class Placement(NamedTuple):
    space: str = ""  # empty where the recipe does not displace the object
    uv_map: str = ""
    anchor: Any = None

    @property
    def key(self) -> str:
        return self.space + self.uv_map


def _placement(obj: Any, texture: Any) -> Placement:
    if not stack.is_displaced_by(obj, texture):
        return Placement()
    chosen = obj.noiseloom
    anchor = chosen.space_object if chosen.space == "OBJECT" else None
    return Placement(chosen.space, chosen.uv_map * (chosen.space == "UV"), anchor)


def _was_applied(obj: Any) -> bool:
    """The relief is still in such a mesh, so its material stays as it is."""
    if obj.type != "MESH" or stack.find(obj) or HEIGHT not in obj.data.attributes:
        return False
    # Our Apply removes the offsets, and Blender's keeps the settings. With neither, they are a linked twin's.
    return bool(OFFSET not in obj.data.attributes or obj.noiseloom.recipe)


def _took_another_recipe(obj: Any, material: Any) -> bool:
    """Such a mesh still has a relief, and its material must not add a second."""
    kept = material.noiseloom
    return bool(kept[_PLACED] and stack.find(obj) and obj.noiseloom.recipe != kept.recipe)


def start(material: Any) -> None:
    """Any other material, such as one of version 0.1.0, keeps the coordinates and the strength that it has."""
    material.noiseloom[_PLACED] = Placement().key


def _is_placed(material: Any) -> bool:
    return bool(material and material.noiseloom.recipe and _PLACED in material.noiseloom)


def share_out() -> dict[Any, Placement]:
    """Each material's placement. Objects that share one but need another get a copy of it."""
    materials: Any = bpy.data.materials
    if not any(map(_is_placed, materials)):
        return {}
    uses: dict[Any, dict[Placement, list[Any]]] = {}
    objects: Any = bpy.data.objects
    held = set()  # by a mesh for which it must stay as it is
    for obj in objects:
        for slot in obj.material_slots:
            if not (_is_placed(material := slot.material) and obj.is_editable):
                continue
            if _was_applied(obj) or _took_another_recipe(obj, material):
                held.add(material)
            else:
                uses.setdefault(material, {}).setdefault(_placement(obj, material.noiseloom.recipe), []).append(slot)
    placements = {}
    for material, groups in uses.items():
        wired = material.noiseloom[_PLACED]
        waiting = sorted(groups, key=lambda one: one.key != wired)
        if waiting[0].key == wired or material not in held:
            placements[material] = waiting.pop(0)
        for placement in waiting:
            placements[copy := material.copy()] = placement
            for slot in groups[placement]:
                undo_guard.link(slot.id_data, partial(_get, slot.slot_index), partial(_set, slot.slot_index), copy)
    return placements


def _get(index: int, obj: Any) -> Any:
    return obj.material_slots[index].material


def _set(index: int, obj: Any, material: Any) -> None:
    assign_material(obj.material_slots[index], material)


def apply(material: Any, script: Any, placement: Placement, depsgraph: Any) -> None:
    kept, nodes = material.noiseloom, NodeWriter(material.node_tree)
    if kept[_PLACED] != placement.key:
        _set_relief(material, is_wanted=not placement.space)
        _wire(nodes, script, placement)
        kept[_PLACED] = placement.key
    if placement.anchor:
        columns = live.at_frame(placement.anchor, depsgraph).matrix_world.inverted_safe().col
        targets = (*((axis, 1) for axis in range(3)), (0, 2))  # the first node adds the translation too
        for (axis, slot), column in zip(targets, columns, strict=True):
            node = nodes.tree.nodes.get(_COLUMN.format(axis))
            if node and node.inputs[slot].default_value[:] != column[:3]:
                node.inputs[slot].default_value = column[:3]


def _set_relief(material: Any, is_wanted: bool) -> None:
    """A mesh that the recipe displaces has the relief already, in its shape and in its normals."""
    kept, node = material.noiseloom, material.node_tree.nodes.get(STRENGTH)
    if node and is_wanted:
        node.outputs[0].default_value = node.outputs[0].default_value or kept.get(_RELIEF, 0.0)
    elif node and not kept[_PLACED]:
        kept[_RELIEF], node.outputs[0].default_value = node.outputs[0].default_value, 0.0


def _wire(nodes: NodeWriter, script: Any, placement: Placement) -> None:
    socket = script.inputs.get("Vector")
    if socket is None or any(_OURS not in link.from_node for link in socket.links):  # the user's own coordinates
        return
    for node in [node for node in nodes.tree.nodes if _OURS in node]:
        nodes.tree.nodes.remove(node)
    if not placement.space:
        return
    before = set(nodes.tree.nodes)
    nodes.feed(socket, _coordinates(nodes, placement))
    for number, node in enumerate(reversed([node for node in nodes.tree.nodes if node not in before]), start=1):
        node[_OURS], node.select = True, False
        node.location = script.location.x - 180 * number, script.location.y - 200


def _coordinates(nodes: NodeWriter, placement: Placement) -> Any:
    if placement.space == "UV":
        return nodes.output("ShaderNodeUVMap", uv_map=placement.uv_map)
    position = nodes.add("ShaderNodeTexCoord").outputs["Object"]
    offset = nodes.add("ShaderNodeAttribute", attribute_name=OFFSET).outputs["Vector"]
    rest = nodes.output("ShaderNodeVectorMath", position, offset, operation="SUBTRACT")
    if placement.space == "LOCAL":
        return rest
    world = nodes.output(
        "ShaderNodeVectorTransform", rest, vector_type="POINT", convert_from="OBJECT", convert_to="WORLD"
    )
    if placement.space == "WORLD":
        return world
    # No node takes a point into another object's space, so the matrix is written out.
    total = None
    for axis, part in enumerate(nodes.add("ShaderNodeSeparateXYZ", world).outputs):
        total = nodes.output(
            "ShaderNodeVectorMath", part, None, total, operation="MULTIPLY_ADD", name=_COLUMN.format(axis)
        )
    return total
