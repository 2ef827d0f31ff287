"""Make an OSL material sample the noise where its objects' displacement does, as that changes."""

from typing import NamedTuple

from ..data import applied_meshes, evaluation, modifiers
from ..data.attribute_names import OFFSET
from ..data.node_writer import NodeWriter
from ..data.types import Depsgraph, Material, Node, NodeSocket, Object

STRENGTH = "Noiseloom Strength"  # This names a node.
_OURS = "noiseloom_placement"  # This key marks a node as ours.
_PLACED, _RELIEF = "placed", "relief"  # These hold the wired placement, and the strength from before it.
_COLUMN = "Noiseloom Axis {}"


class Placement(NamedTuple):
    space: str = ""  # It is empty where the recipe does not displace the object.
    uv_map: str = ""
    anchor: Object | None = None

    @property
    def key(self) -> str:
        return self.space + self.uv_map


def wanted(obj: Object, material: Material) -> Placement | None:
    """None for a mesh that has a relief which the material must not add to, but no coordinates to give it."""
    state = material.noiseloom
    if modifiers.is_displaced_by(obj, state.recipe):
        settings = obj.noiseloom
        anchor = settings.space_object if settings.space == "OBJECT" else None
        return Placement(settings.space, settings.uv_map * (settings.space == "UV"), anchor)
    return None if applied_meshes.has_any_relief(obj) and wired(material) else Placement()


def wired(material: Material) -> str:
    """The key of the placement that its nodes have now."""
    return str(material.noiseloom[_PLACED])


def start(material: Material) -> None:
    """Any other material, such as one of version 0.1.0, keeps the coordinates and the strength that it has."""
    material.noiseloom[_PLACED] = Placement().key


def is_placed(material: Material | None) -> bool:
    return bool(material and material.is_property_set("noiseloom") and _PLACED in material.noiseloom)


def apply(material: Material, script: Node, placement: Placement, depsgraph: Depsgraph) -> None:
    state, nodes = material.noiseloom, NodeWriter(material.node_tree)
    if state[_PLACED] != placement.key:
        _set_relief(material, is_wanted=not placement.space)
        _wire(nodes, script, placement)
        state[_PLACED] = placement.key
    if placement.anchor:
        columns = evaluation.at_frame(placement.anchor, depsgraph).matrix_world.inverted_safe().col
        targets = (*((axis, 1) for axis in range(3)), (0, 2))  # The first node adds the translation too.
        for (axis, slot), column in zip(targets, columns, strict=True):
            node = nodes.tree.nodes.get(_COLUMN.format(axis))
            if node and node.inputs[slot].default_value[:] != column[:3]:
                node.inputs[slot].default_value = column[:3]


def _set_relief(material: Material, is_wanted: bool) -> None:
    """A mesh that the recipe displaces has the relief already, in its shape and in its normals."""
    state, node = material.noiseloom, material.node_tree.nodes.get(STRENGTH)
    if node and is_wanted:
        node.outputs[0].default_value = node.outputs[0].default_value or state.get(_RELIEF, 0.0)
    elif node and not state[_PLACED]:
        state[_RELIEF], node.outputs[0].default_value = node.outputs[0].default_value, 0.0


def _wire(nodes: NodeWriter, script: Node, placement: Placement) -> None:
    socket = script.inputs.get("Vector")
    if socket is None or any(_OURS not in link.from_node for link in socket.links):  # The user has chosen coordinates.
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


def _coordinates(nodes: NodeWriter, placement: Placement) -> NodeSocket | None:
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
