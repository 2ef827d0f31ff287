"""Give an object a displacement or another recipe, and bring its materials along."""

from ..data import datablocks, modifiers, ownership, recipes
from ..data.types import Object, Texture
from ..nodes import baked_material, modifier_stack, osl_coordinates


def displace(obj: Object, texture: Texture, **options: object) -> None:
    """Set the object up. The next evaluation displaces it."""
    change_recipe(obj, texture)
    for key, value in options.items():
        if getattr(obj.noiseloom, key) != value:  # Any assignment makes Blender run the modifiers again.
            setattr(obj.noiseloom, key, value)
    if not modifiers.find(obj):
        modifier_stack.add(obj)
    ownership.claim(obj)
    baked_material.fit_relief(obj, texture, is_displaced=True)


def change_recipe(obj: Object, texture: Texture) -> None:
    previous = obj.noiseloom.recipe
    if previous == texture:
        return
    obj.noiseloom.recipe = texture
    recipes.let_go(previous)
    for slot in obj.material_slots if previous else ():
        # An OSL material that colors the old relief has to color the new one.
        if osl_coordinates.is_placed(slot.material) and slot.material.noiseloom.recipe == previous:
            datablocks.unshared_material(slot).noiseloom.recipe = texture
