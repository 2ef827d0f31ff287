"""Wire baked maps into materials, using only nodes that EEVEE and Cycles treat alike."""

from collections.abc import Callable

from ...imaging.maps import MAPS
from ..data import images
from ..data.datablocks import replace_active_material, unshared_material
from ..data.node_writer import NodeWriter
from ..data.types import Image, Material, Node, NodeSocket, NodeTree, Object, PropertyGroup, Texture, blend_data

_NODE_PITCH = 290
_OURS = "noiseloom"  # This marks a node.
_UNLINKED = "noiseloom_unlinked"  # This names the shaders from which we took a node's relief.
_RELIEF_INPUTS = {"NORMAL_MAP": "Color", "BUMP": "Height"}


def obstacle(obj: Object) -> str | None:
    if not hasattr(obj.data, "materials"):
        return f"{obj.name} cannot have a material"
    return None if obj.is_editable else f"{obj.name} is linked from another file; make it local first"


def create(name: str, maps: dict[str, Image], has_relief: bool = False) -> Material:
    """`has_relief` says that the maps' recipe has displaced the object that the material is for."""
    material = blend_data().materials.new(name)
    if hasattr(material, "cycles"):  # The Cycles add-on may be disabled.
        material.cycles.use_bump_map_correction = False  # It darkens steep normals in Cycles only.
    nodes = NodeWriter.for_material(material)
    # A displaced ball has the relief already, and its UVs are seldom those of a UV Sphere.
    globes = [key for key, image in maps.items() if has_relief and images.stored_job(image).area.domain == "sphere"]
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
    if has_relief:
        _set_linked(material.node_tree, _relief_nodes(material, lambda state: not _is_detail(state)), False)
    _spread(material.node_tree)
    # The other maps wait beside the tree. A height on top of a normal map would count every bump twice.
    left = min(node.location.x for node in material.node_tree.nodes) - _NODE_PITCH
    for row, key in enumerate(key for key in MAPS if key in maps and key not in wired):
        _texture(nodes, maps[key]).node.location = left, -row * _NODE_PITCH
    return material


def _relief_nodes(material: Material, is_meant: Callable[[PropertyGroup], bool]) -> list[Node]:
    """Our Normal Map and Bump nodes, chosen by the settings of the baked image that they read."""
    pairs = ((node, _image_behind(node)) for node in _nodes(material) if _OURS in node and node.type in _RELIEF_INPUTS)
    return [node for node, image in pairs if image and images.is_baked(image) and is_meant(image.noiseloom)]


def _is_detail(state: PropertyGroup) -> bool:
    """The normal map of a displaced mesh has only the relief that the mesh lacks. Other maps have all of it."""
    return bool(state.stamp and state.map == "normal")


def _set_linked(tree: NodeTree, nodes: list[Node], is_linked: bool) -> None:
    """Unlink the nodes from the shaders, or link again what was unlinked so."""
    for node in nodes:
        if is_linked:
            for shader in filter(None, map(tree.nodes.get, node.pop(_UNLINKED, []))):
                if _is_free(shader):
                    tree.links.new(node.outputs[0], shader.inputs["Normal"])
        elif links := [link for link in node.outputs[0].links if link.to_node.type.startswith("BSDF")]:
            node[_UNLINKED] = [link.to_node.name for link in links]
            for link in links:
                tree.links.remove(link)


def fit_relief(obj: Object, texture: Texture, is_displaced: bool) -> None:
    """A mesh that the recipe displaces needs only its detail map, and one that it does not only the other maps."""

    def is_whole(state: PropertyGroup) -> bool:
        return bool(state.recipe == texture and not _is_detail(state))

    def is_own_detail(state: PropertyGroup) -> bool:
        return bool(state.object == obj and state.use_live and _is_detail(state))

    unwanted, wanted = (is_whole, is_own_detail) if is_displaced else (is_own_detail, is_whole)
    for slot in obj.material_slots:
        for is_meant, is_linked in ((unwanted, False), (wanted, True)):
            nodes = _relief_nodes(slot.material, is_meant) if slot.material else []
            if any(_UNLINKED in node if is_linked else node.outputs[0].is_linked for node in nodes):
                material = unshared_material(slot)
                _set_linked(material.node_tree, _relief_nodes(material, is_meant), is_linked)


def _source(socket: NodeSocket) -> Node | None:
    return socket.links[0].from_node if socket.links else None


def _texture_behind(node: Node) -> Node | None:
    before = _source(node.inputs[_RELIEF_INPUTS[node.type]])
    return _source(before.inputs[0]) if before and _OURS in before else before


def _image_behind(node: Node) -> Image | None:
    return getattr(_texture_behind(node), "image", None)


def add_normal_map(obj: Object, image: Image) -> list[str]:
    """Link the map in each of the object's materials. Returns the names of those that have no place for it."""
    if not any(slot.material for slot in obj.material_slots):
        replace_active_material(obj, create(obj.name, {"normal": image}))

    def details(material: Material) -> list[Node]:
        """A duplicated object starts out with its original's map."""
        baked = [node for node in _nodes(material) if getattr(node, "image", None) and images.is_baked(node.image)]
        normals = [(node, node.image.noiseloom) for node in baked if node.image.noiseloom.map == "normal"]
        return [node for node, state in normals if state.object == obj or state.stamp]

    crowded = []
    for slot in [slot for slot in obj.material_slots if slot.material]:
        if earlier := details(slot.material):
            is_own = all(node.image.noiseloom.object == obj for node in earlier)
            for node in earlier if is_own else details(unshared_material(slot)):
                node.image = image
        elif any(map(_is_free, _nodes(slot.material))):
            _link_normal_map(unshared_material(slot), image)  # The map fits this one object.
        else:
            crowded.append(slot.material.name)
    refit(image)
    return crowded


def _link_normal_map(material: Material, image: Image) -> None:
    shaders, before = list(filter(_is_free, _nodes(material))), set(_nodes(material))
    normal = _normal(NodeWriter(material.node_tree), image)
    for shader in shaders:
        material.node_tree.links.new(normal, shader.inputs["Normal"])
    added = [node for node in _nodes(material) if node not in before]
    for column, node in enumerate(reversed(added), start=1):
        node.location = shaders[0].location.x - column * _NODE_PITCH, shaders[0].location.y - _NODE_PITCH


def _nodes(material: Material) -> list[Node]:
    return list(material.node_tree.nodes) if material.node_tree else []


def _is_free(node: Node) -> bool:
    return bool(node.type.startswith("BSDF") and "Normal" in node.inputs and not node.inputs["Normal"].is_linked)


def _spread(tree: NodeTree) -> None:
    """Image nodes are larger than the layout allows for."""
    for node in tree.nodes:
        node.location *= 1.5


def _texture(nodes: NodeWriter, image: Image) -> NodeSocket:
    extension = "EXTEND" if images.stored_job(image).area.domain in ("surface", "sphere") else "REPEAT"
    return nodes.output("ShaderNodeTexImage", image=image, extension=extension, label=MAPS[image.noiseloom.map].label)


def _globe(nodes: NodeWriter, image: Image) -> NodeSocket:
    """A sphere's map, looked up by direction. An environment is seen from inside, and so is mirrored."""
    position = nodes.add("ShaderNodeTexCoord").outputs["Object"]
    direction = nodes.output("ShaderNodeVectorMath", position, (1, -1, 1), operation="MULTIPLY")
    return nodes.output("ShaderNodeTexEnvironment", direction, image=image, label=MAPS[image.noiseloom.map].label)


def _normal(nodes: NodeWriter, image: Image) -> NodeSocket:
    color = _as_opengl(nodes, _texture(nodes, image), image)
    node = nodes.add("ShaderNodeNormalMap", None, color, space=images.stored_job(image).look.normal_space.upper())
    node[_OURS] = True
    return node.outputs[0]


def _as_opengl(nodes: NodeWriter, color: NodeSocket, image: Image) -> NodeSocket:
    if (images.stored_job(image).look.normal_space, images.stored_job(image).look.green) != ("tangent", "directx"):
        return color
    flip = nodes.add("ShaderNodeVectorMath", color, (1, -1, 1), (0, 1, 0), operation="MULTIPLY_ADD", label="Flip Green")
    flip[_OURS], flip.location = True, (color.node.location.x + 200, color.node.location.y + 250)
    return flip.outputs[0]


def refit(image: Image) -> None:
    """Keep our Normal Map nodes right when the image's space or green changes."""
    for material in blend_data().materials:
        for node in [node for node in _nodes(material) if node.type == "NORMAL_MAP" and _OURS in node]:
            before, texture = _source(node.inputs["Color"]), _texture_behind(node)
            if not (before and texture and _image_behind(node) == image and material.is_editable):
                continue
            if before != texture:
                material.node_tree.nodes.remove(before)
            nodes, node.space = NodeWriter(material.node_tree), images.stored_job(image).look.normal_space.upper()
            nodes.feed(node.inputs["Color"], _as_opengl(nodes, texture.outputs[0], image))


def _bump(nodes: NodeWriter, image: Image) -> NodeSocket:
    height, bump = _texture(nodes, image), nodes.add("ShaderNodeBump")
    nodes.feed(bump.inputs["Height"], height)
    nodes.feed(bump.inputs["Distance"], images.stored_job(image).look.strength * image.noiseloom.span)
    bump[_OURS] = True
    return bump.outputs[0]
