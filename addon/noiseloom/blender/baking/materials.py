"""Wire baked maps into materials, using only nodes that EEVEE and Cycles treat alike."""

from typing import Any

import bpy

from ...imaging.job import Job
from ...imaging.maps import MAPS
from ..datablocks import assign_material, unshared_material
from ..node_writer import NodeWriter

_NODE_PITCH = 290
_OURS = "noiseloom"  # marks a node


def obstacle(obj: Any) -> str | None:
    if not hasattr(obj.data, "materials"):
        return f"{obj.name} cannot have a material"
    return None if obj.is_editable else f"{obj.name} is linked from another file; make it local first"


def create(name: str, maps: dict[str, Any], is_displaced: bool = False) -> Any:
    """`is_displaced` says that the maps' recipe displaces the object that the material is for."""
    material: Any = bpy.data.materials.new(name)
    if hasattr(material, "cycles"):  # it may be disabled
        material.cycles.use_bump_map_correction = False  # which darkens steep normals in Cycles only
    nodes = NodeWriter.for_material(material)
    # A displaced ball has the relief already, and its UVs are seldom those of a UV Sphere.
    globes = [key for key, image in maps.items() if is_displaced and _job(image).area.domain == "sphere"]
    relief = next((key for key in ("normal", "height") if key in maps and key not in globes), None)
    inputs = {"normal": (_normal if relief == "normal" else _bump)(nodes, maps[relief])} if relief else {}
    for key in filter(maps.__contains__, ("roughness", "color")):
        inputs[key] = (_globe if key in globes else _texture)(nodes, maps[key])
    wired = (relief, "roughness", "color")
    shader = nodes.add("ShaderNodeBsdfPrincipled")
    for key, socket in (("color", "Base Color"), ("roughness", "Roughness"), ("normal", "Normal")):
        nodes.feed(shader.inputs[socket], inputs.get(key))
    nodes.add("ShaderNodeOutputMaterial", shader.outputs[0])
    nodes.arrange()
    _spread(material.node_tree)
    # The other maps wait beside the tree. A height on top of a normal map would count every bump twice.
    left = min(node.location.x for node in material.node_tree.nodes) - _NODE_PITCH
    for row, key in enumerate(key for key in MAPS if key in maps and key not in wired):
        _texture(nodes, maps[key]).node.location = left, -row * _NODE_PITCH
    return material


def assign(obj: Any, material: Any) -> None:
    """In the active slot."""
    if not obj.material_slots:
        obj.data.materials.append(None)
    assign_material(obj.material_slots[obj.active_material_index], material)


def add_normal_map(obj: Any, image: Any) -> list[str]:
    """Link the map in each of the object's materials. Returns the names of those that have no place for it."""
    if not any(slot.material for slot in obj.material_slots):
        assign(obj, create(obj.name, {"normal": image}))

    def has_detail(node: Any) -> bool:
        other = getattr(node, "image", None)
        return bool(other and (other.noiseloom.object, other.noiseloom.map) == (obj, "normal"))

    crowded = []
    for slot in [slot for slot in obj.material_slots if slot.material]:
        if earlier := list(filter(has_detail, _nodes(slot.material))):
            for node in earlier:
                node.image = image
        elif any(map(_is_free, _nodes(slot.material))):
            _link_normal_map(unshared_material(slot), image)  # the map fits this one object
        else:
            crowded.append(slot.material.name)
    refit(image)
    return crowded


def _link_normal_map(material: Any, image: Any) -> None:
    shaders, before = list(filter(_is_free, _nodes(material))), set(_nodes(material))
    normal = _normal(NodeWriter(material.node_tree), image)
    for shader in shaders:
        material.node_tree.links.new(normal, shader.inputs["Normal"])
    added = [node for node in _nodes(material) if node not in before]
    for column, node in enumerate(reversed(added), start=1):
        node.location = shaders[0].location.x - column * _NODE_PITCH, shaders[0].location.y - _NODE_PITCH


def _nodes(material: Any) -> list[Any]:
    return list(material.node_tree.nodes) if material.node_tree else []


def _is_free(node: Any) -> bool:
    return bool(node.type.startswith("BSDF") and "Normal" in node.inputs and not node.inputs["Normal"].is_linked)


def _spread(tree: Any) -> None:
    """Image nodes are larger than the layout allows for."""
    for node in tree.nodes:
        node.location *= 1.5


def _texture(nodes: NodeWriter, image: Any) -> Any:
    extension = "EXTEND" if _job(image).area.domain in ("surface", "sphere") else "REPEAT"
    return nodes.output("ShaderNodeTexImage", image=image, extension=extension, label=MAPS[image.noiseloom.map].label)


def _globe(nodes: NodeWriter, image: Any) -> Any:
    """A sphere's map, looked up by direction. An environment is seen from inside, and so is mirrored."""
    position = nodes.add("ShaderNodeTexCoord").outputs["Object"]
    direction = nodes.output("ShaderNodeVectorMath", position, (1, -1, 1), operation="MULTIPLY")
    return nodes.output("ShaderNodeTexEnvironment", direction, image=image, label=MAPS[image.noiseloom.map].label)


def _normal(nodes: NodeWriter, image: Any) -> Any:
    color = _as_opengl(nodes, _texture(nodes, image), image)
    node = nodes.add("ShaderNodeNormalMap", None, color, space=_job(image).look.normal_space.upper())
    node[_OURS] = True
    return node.outputs[0]


def _as_opengl(nodes: NodeWriter, color: Any, image: Any) -> Any:
    if (_job(image).look.normal_space, _job(image).look.green) != ("tangent", "directx"):
        return color
    flip = nodes.add("ShaderNodeVectorMath", color, (1, -1, 1), (0, 1, 0), operation="MULTIPLY_ADD", label="Flip Green")
    flip[_OURS], flip.location = True, (color.node.location.x + 200, color.node.location.y + 250)
    return flip.outputs[0]


def refit(image: Any) -> None:
    """Keep our Normal Map nodes right when the image's space or green changes."""

    def source(socket: Any) -> Any:
        return socket.links[0].from_node if socket.links else None

    materials: Any = bpy.data.materials
    for material in materials:
        for node in [node for node in _nodes(material) if node.type == "NORMAL_MAP" and _OURS in node]:
            before = source(node.inputs["Color"])
            texture = source(before.inputs[0]) if before and _OURS in before else before
            if getattr(texture, "image", None) != image or not material.is_editable:
                continue
            if before != texture:
                material.node_tree.nodes.remove(before)
            nodes, node.space = NodeWriter(material.node_tree), _job(image).look.normal_space.upper()
            nodes.feed(node.inputs["Color"], _as_opengl(nodes, texture.outputs[0], image))


def _job(image: Any) -> Job:
    return Job.from_json(image.noiseloom.job)


def _bump(nodes: NodeWriter, image: Any) -> Any:
    height, bump = _texture(nodes, image), nodes.add("ShaderNodeBump")
    nodes.feed(bump.inputs["Height"], height)
    nodes.feed(bump.inputs["Distance"], _job(image).look.strength * image.noiseloom.span)
    return bump.outputs[0]
