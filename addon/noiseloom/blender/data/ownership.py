"""Let a displacement's settings travel with its modifier.

They live on the object, where they can have keyframes, but Blender copies a modifier without them. So the modifier and
the object both note the object's name. Where the two notes differ, the modifier came from the object that it names.
"""

from . import modifiers, recipes
from .types import Object, blend_data

_OWNER = "owner"


def claim(obj: Object) -> None:
    """Declare the object's present settings to be its modifier's."""
    if obj.noiseloom.get(_OWNER) != obj.name:
        obj.noiseloom[_OWNER] = obj.name
    for modifier in modifiers.with_role(obj, modifiers.DISPLACE):
        modifiers.set_inputs(modifier, {"Owner": obj.name})


def adopt_copied_settings(obj: Object) -> bool:
    """Return whether there were any."""
    found = modifiers.with_role(obj, modifiers.DISPLACE)
    name = modifiers.get_input(found[-1], "Owner")
    origin = blend_data().objects.get(name) if name != obj.noiseloom.get(_OWNER) else None
    is_copy = bool(origin and origin != obj and origin.is_property_set("noiseloom"))
    if origin and is_copy:
        previous = obj.noiseloom.recipe
        for key in obj.noiseloom.__annotations__:
            setattr(obj.noiseloom, key, getattr(origin.noiseloom, key))
        recipes.let_go(previous)
        for modifier in found:
            if modifiers.get_input(modifier, "Owner") != name:  # An object has one set of settings.
                obj.modifiers.remove(modifier)
            elif origin.data != obj.data:  # Baked frames fit only the mesh that they were baked for.
                modifiers.set_inputs(modifier, {"Baked": False, **dict.fromkeys(modifiers.FRAMES)})
    claim(obj)
    return is_copy
