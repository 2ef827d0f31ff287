"""Add our modifiers to an object, and tell them what they need to know of it."""

from ..data import modifiers
from ..data.modifiers import CARRIERS, DEFORMERS, DISPLACE, FOLLOW, FRAMES, Stack
from ..data.types import Modifier, Object
from . import modifier_groups

# A copy of the modifier adds the offsets that reach it once more, and does nothing else.
_AS_A_COPY: dict[str, object] = {
    **dict.fromkeys((*CARRIERS, *FRAMES)),
    **dict.fromkeys(("Baked", "Posed", "Followed", "Smooth", "Normals"), False),
}


def add(obj: Object, role: str = DISPLACE) -> Modifier:
    tree = modifier_groups.group(role)
    modifier = obj.modifiers.new(tree.name, "NODES")
    modifier.node_group = tree
    modifier.show_group_selector = False
    modifier.show_in_editmode = False  # New vertices have no offsets until Edit Mode ends.
    return modifier


def configure(obj: Object, stack: Stack, has_corner_normals: bool, is_operand: bool) -> None:
    """Exact normals are set only if all that comes next can carry them. Otherwise Blender's own are better."""
    (modifier, *copies), settings = modifiers.with_role(obj, DISPLACE), obj.noiseloom
    is_exact = settings.use_normals and stack.keeps_normals and not is_operand
    is_followed = is_exact and stack.is_deformed_after
    has_anchor = settings.space == "OBJECT" and settings.space_object != obj
    inputs = {
        "Corner Normals": has_corner_normals,
        "Coordinates": settings.space_object if has_anchor else None,
        "Posed": stack.is_posed,
        "Followed": is_followed,
        "Smooth": settings.use_normals,
        "Normals": is_exact,
    }
    modifiers.set_inputs(modifier, inputs)
    for copy in copies:
        modifiers.set_inputs(copy, _AS_A_COPY)
    if follower := keep_follower(obj, is_followed):
        modifiers.set_inputs(follower, {"Corner Normals": has_corner_normals})
        for switch in ("show_viewport", "show_render"):
            if getattr(follower, switch) != getattr(modifier, switch):
                setattr(follower, switch, getattr(modifier, switch))


def keep_follower(obj: Object, is_wanted: bool) -> Modifier | None:
    """Blender does not turn exact normals with a deformation, so a second modifier does, after the last one."""
    followers = modifiers.with_role(obj, FOLLOW)
    for surplus in followers[is_wanted:]:
        obj.modifiers.remove(surplus)
    if not is_wanted:
        return None
    active, follower = obj.modifiers.active, followers[0] if followers else add(obj, FOLLOW)
    if not followers:
        obj.modifiers.active = active  # Adding one makes it the active one.
    others = [modifier for modifier in obj.modifiers if modifier != follower]
    place = 1 + max(index for index, modifier in enumerate(others) if modifier.type in DEFORMERS)
    if (now := obj.modifiers.find(follower.name)) != place:
        obj.modifiers.move(now, place)
    return follower
