"""Our modifiers, and what stands around them in an object's stack."""

import math
from typing import Any, NamedTuple

from . import node_groups

# Modifiers that move vertices and make none.
DEFORMERS = {
    *("ARMATURE", "CAST", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM", "LATTICE", "MESH_DEFORM", "SHRINKWRAP"),
    *("SIMPLE_DEFORM", "SMOOTH", "CORRECTIVE_SMOOTH", "LAPLACIANSMOOTH", "SURFACE_DEFORM", "WARP", "WAVE"),
    *("CLOTH", "SOFT_BODY", "MESH_CACHE"),
}
_FEWEST_FACES = 10_000
_BYSTANDERS = {"COLLISION", "PARTICLE_SYSTEM", "SURFACE", "FLUID", "DYNAMIC_PAINT"}


class Neighbours(NamedTuple):
    builders: list[Any]  # modifiers before ours that make the mesh that it gets
    is_posed: bool  # by shape keys or earlier modifiers
    is_followed: bool  # by later ones that deform


def role(modifier: Any) -> str | None:
    return modifier.node_group.get(node_groups.ROLE) if modifier.type == "NODES" and modifier.node_group else None


def find(obj: Any, wanted: str = node_groups.DISPLACE) -> Any:
    return next((modifier for modifier in obj.modifiers if role(modifier) == wanted), None)


def is_displaced_by(obj: Any, texture: Any) -> bool:
    return bool(obj and texture and obj.type == "MESH" and find(obj) and obj.noiseloom.recipe == texture)


def add(obj: Any, wanted: str = node_groups.DISPLACE) -> Any:
    tree = node_groups.group(wanted)
    modifier = obj.modifiers.new(tree.name, "NODES")
    modifier.node_group = tree
    modifier.show_group_selector = False
    modifier.show_in_editmode = False  # new vertices have no offsets until Edit Mode ends
    return modifier


def neighbours(obj: Any) -> Neighbours:
    ours = find(obj)
    modifiers = [m for m in obj.modifiers if m == ours or ((m.show_viewport or m.show_render) and not role(m))]
    position = modifiers.index(ours) if ours else len(modifiers)
    before, after = modifiers[:position], modifiers[position + 1 :]
    return Neighbours(
        [modifier for modifier in before if modifier.type not in DEFORMERS | _BYSTANDERS],
        bool(obj.data.shape_keys) or any(modifier.type in DEFORMERS for modifier in before),
        any(modifier.type in DEFORMERS for modifier in after),
    )


def keep_follower(obj: Any, is_wanted: bool) -> Any:
    """Blender does not turn exact normals with a deformation, so a second modifier does, after the last one."""
    follower = find(obj, node_groups.FOLLOW)
    if not is_wanted:
        if follower:
            obj.modifiers.remove(follower)
        return None
    follower = follower or add(obj, node_groups.FOLLOW)
    others = [modifier for modifier in obj.modifiers if modifier != follower]
    place = 1 + max(index for index, modifier in enumerate(others) if modifier.type in DEFORMERS)
    if (now := obj.modifiers.find(follower.name)) != place:
        obj.modifiers.move(now, place)
    return follower


def configure(obj: Any, around: Neighbours, has_corner_normals: bool) -> None:
    """Tell our modifiers what they need to know of the object and its stack."""
    modifier, chosen, shading = find(obj), obj.noiseloom, {"Corner Normals": has_corner_normals}
    is_followed = around.is_followed and chosen.use_normals
    anchor = chosen.space_object if chosen.space == "OBJECT" and chosen.space_object != obj else None
    flags = {"Posed": around.is_posed, "Followed": is_followed, "Normals": chosen.use_normals, "Coordinates": anchor}
    set_inputs(modifier, shading | flags)
    if follower := keep_follower(obj, is_followed):
        set_inputs(follower, shading)
        for switch in ("show_viewport", "show_render"):
            if getattr(follower, switch) != getattr(modifier, switch):
                setattr(follower, switch, getattr(modifier, switch))


def subdivision(obj: Any) -> Any:
    """The Subdivision modifier that makes the mesh that ours gets, if one does."""
    return next((modifier for modifier in neighbours(obj).builders[-1:] if modifier.type == "SUBSURF"), None)


def subdivide(obj: Any, corners: int) -> Any:
    """One more level, or as many as a coarse mesh needs to show any noise."""
    if not (modifier := subdivision(obj)):
        modifier = obj.modifiers.new("Subdivision", "SUBSURF")
        modifier.levels, modifier.render_levels = 0, 0
        modifier.boundary_smooth = "PRESERVE_CORNERS"  # a plane stays square
        modifier.use_limit_surface = False  # much quicker, and the noise hides the difference
        obj.modifiers.move(obj.modifiers.find(modifier.name), obj.modifiers.find(find(obj).name))
    modifier.levels += max(1, math.ceil(math.log(_FEWEST_FACES / max(corners, 1), 4)) + 1)
    modifier.render_levels = max(modifier.render_levels, modifier.levels)
    return modifier


def _slot(modifier: Any, name: str) -> str:
    return str(modifier.node_group.interface.items_tree[name].identifier)


def get_input(modifier: Any, name: str) -> Any:
    if hasattr(modifier, "properties"):  # since Blender 5.2
        return getattr(modifier.properties.inputs, _slot(modifier, name)).value
    return modifier.get(_slot(modifier, name))


def set_inputs(modifier: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if get_input(modifier, name) == value:
            continue
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, _slot(modifier, name)).value = value
        else:
            modifier[_slot(modifier, name)] = value
        modifier.id_data.update_tag()
        modifier.show_viewport = modifier.show_viewport  # makes Blender look for new dependencies
