"""Add, remove and move a recipe's layers, shaping steps and masks."""

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty

from ...parameters import Items, Record
from ...presets.scaling import scaled
from ...recipe.layer import Layer
from ...recipe.model import Recipe
from ...recipe.modifiers import Mask, Shape
from ..data import keyframes, properties
from ..data.types import Context, PropertyGroup
from .recipe_operators import EditOperator


class NOISELOOM_OT_edit_list(EditOperator):
    """Add, remove or move an item"""

    bl_idname = "noiseloom.edit_list"
    bl_label = "Edit Recipe"

    list: EnumProperty(
        name="List",
        description="The list to change",
        items=[
            ("LAYERS", "layer", "The recipe's layers"),
            ("STACK_SHAPE", "shaping step", "The steps that shape the whole stack"),
            ("SHAPE", "shaping step", "The active layer's shaping steps"),
            ("MASKS", "mask", "The active layer's masks"),
        ],
    )
    action: EnumProperty(
        name="Action",
        description="What to do",
        items=[
            ("ADD", "Add", "Add a {}"),
            ("REMOVE", "Remove", "Remove this {}"),
            ("UP", "Move Up", "Apply this {} earlier"),
            ("DOWN", "Move Down", "Apply this {} later"),
        ],
    )
    index: IntProperty(name="Index", description="The item's position", min=0)
    kind: StringProperty(name="Kind", description="The kind of step or mask to add")

    @classmethod
    def description(cls, _context: Context, options: PropertyGroup) -> str:
        described = bpy.types.UILayout.enum_item_description(options, "action", options.action)
        return described.format(bpy.types.UILayout.enum_item_name(options, "list", options.list))

    def run(self, context: Context) -> None:
        texture = context.scene.noiseloom_recipe
        settings, key = texture.noiseloom, self.list.lower().removeprefix("stack_")
        is_in_layer = self.list in ("SHAPE", "MASKS")
        owner = active_layer(settings) if is_in_layer else settings
        items, declared = getattr(owner, key), (Layer if is_in_layer else Recipe).parameters()[key]
        assert isinstance(declared, Items)
        order, count = list(range(len(items))), len(items) + {"ADD": 1, "REMOVE": -1}.get(self.action, 0)
        if not declared.limits[0] <= count <= declared.limits[1]:
            raise ValueError(f"{declared.label} can have {declared.limits[0]} to {declared.limits[1]} items")
        if self.action != "ADD" and self.index >= len(items):
            raise ValueError(f"{declared.label} has no item {self.index + 1}")
        keyframes.refuse_tweaked(texture)
        position = max(0, min(self.index + {"UP": -1, "DOWN": 1, "ADD": count}.get(self.action, 0), count - 1))
        if self.action == "ADD":
            properties.write(_new_item(declared.record, self.kind, settings), items.add())
        elif self.action == "REMOVE":
            items.remove(order.pop(self.index))
        else:
            items.move(self.index, position)
            order.insert(position, order.pop(self.index))
        keyframes.renumber(texture, owner.path_from_id(key), order)
        if self.list == "LAYERS":
            settings.active_layer = position
        texture.update_tag()


def active_layer(settings: PropertyGroup) -> PropertyGroup:
    layer: PropertyGroup = settings.layers[min(settings.active_layer, len(settings.layers) - 1)]
    return layer


def _new_item(record: type[Record], kind: str, settings: PropertyGroup) -> Record:
    """One that is valid as it is, and of a size to show."""
    layers, scale, options = settings.layers, settings.preset_scale, {"kind": kind} if kind else {}
    if record is Shape:
        return scaled(Shape.parse(options), scale)
    if record is Mask:
        others = [layer.name for layer in layers if layer.name and layer != active_layer(settings)]
        return scaled(Mask.parse(options | {"layer": others[0] if others and kind == "layer" else ""}), scale)
    # Finer and weaker than a base layer, so that it reads as added detail.
    name = next(name for number in range(len(layers) + 1, 200) if (name := f"Layer {number}") not in layers)
    return scaled(Layer(name=name, seed=len(layers), frequency=4.0, amplitude=0.25, octaves=3.0), scale)


CLASSES = (NOISELOOM_OT_edit_list,)
