"""Operators that make, load, save and rearrange recipes."""

import random
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..files import safe_name
from ..parameters import Items
from ..recipe.layer import Layer
from ..recipe.model import Recipe
from ..recipe.modifiers import Mask, Shape
from . import keyframes, properties, recipes
from .base_operator import Operator


def chosen_path(operator: Any) -> Path:
    if not operator.filepath:
        raise ValueError("No file was chosen: 'filepath' is empty")
    return Path(bpy.path.abspath(operator.filepath))


class RecipeOperator(Operator):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.scene.noiseloom_recipe else "There is no active recipe; add or import one"


class EditOperator(RecipeOperator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        texture = context.scene.noiseloom_recipe
        is_linked = texture and not texture.is_editable
        return "The recipe is linked from another file; make it local first" if is_linked else super().obstacle(context)


def selected_users(context: Any, texture: Any) -> list[Any]:
    """The selected objects that a recipe displaces."""
    displaced = [obj for obj in context.selected_objects if obj.is_property_set("noiseloom") and obj.is_editable]
    return [obj for obj in displaced if texture and obj.noiseloom.recipe == texture]


class NOISELOOM_OT_copy_recipe(RecipeOperator):
    """Continue on a copy of this recipe; selected objects that used it take the copy"""

    bl_idname = "noiseloom.copy_recipe"
    bl_label = "Duplicate Recipe"

    def run(self, context: Any) -> None:
        previous = context.scene.noiseloom_recipe
        copy = recipes.activate(context.scene, previous.copy())
        for obj in selected_users(context, previous):
            obj.noiseloom.recipe = copy


class NOISELOOM_OT_import_recipe(Operator, ImportHelper):  # type: ignore[misc]
    """Load a recipe file and make it the active recipe"""

    bl_idname = "noiseloom.import_recipe"
    bl_label = "Import Recipe"

    filter_glob: StringProperty(default="*.json;*.tres", options={"HIDDEN"})
    dimensions: IntProperty(
        name="Godot Dimensions",
        description="For a Godot .tres: 2 matches get_noise_2d, and 3 get_noise_3d",
        default=2,
        min=2,
        max=3,
    )

    def run(self, context: Any) -> None:
        path = chosen_path(self)
        recipe = Recipe.load(path, self.dimensions)
        recipes.activate(context.scene, recipes.create(recipe, recipe.name or path.stem))


class NOISELOOM_OT_export_recipe(RecipeOperator, ExportHelper):  # type: ignore[misc]
    """Save the active recipe as a file"""

    bl_idname = "noiseloom.export_recipe"
    bl_label = "Export Recipe"
    bl_options = {"REGISTER"}

    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> Any:
        self.filepath = safe_name(context.scene.noiseloom_recipe.name) + self.filename_ext
        return ExportHelper.invoke(self, context, event)

    def run(self, context: Any) -> None:
        recipes.read(context.scene.noiseloom_recipe).save(chosen_path(self))


class NOISELOOM_OT_new_seed(EditOperator):
    """Give every layer a new random seed"""

    bl_idname = "noiseloom.new_seed"
    bl_label = "New Seed"

    def run(self, context: Any) -> None:
        for layer in context.scene.noiseloom_recipe.noiseloom.layers:
            layer.seed = random.choice([seed for seed in random.sample(range(10000), 2) if seed != layer.seed])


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
    def description(cls, _context: Any, options: Any) -> str:
        described = bpy.types.UILayout.enum_item_description(options, "action", options.action)
        return described.format(bpy.types.UILayout.enum_item_name(options, "list", options.list))

    def run(self, context: Any) -> None:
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
        position = max(0, min(self.index + {"UP": -1, "DOWN": 1, "ADD": count}.get(self.action, 0), count - 1))
        if self.action == "ADD":
            kind = {"kind": self.kind} if self.kind and declared.record in (Shape, Mask) else {}
            properties.write(_next_layer(items) if declared.record is Layer else declared.record(**kind), items.add())
        elif self.action == "REMOVE":
            items.remove(order.pop(self.index))
        else:
            items.move(self.index, position)
            order.insert(position, order.pop(self.index))
        keyframes.renumber(texture, owner.path_from_id(key), order)
        if self.list == "LAYERS":
            settings.active_layer = position
        texture.update_tag()


def active_layer(settings: Any) -> Any:
    return settings.layers[min(settings.active_layer, len(settings.layers) - 1)]


def _next_layer(layers: Any) -> Layer:
    """Finer and weaker than a base layer, so that it reads as added detail."""
    name = next(name for number in range(len(layers) + 1, 200) if (name := f"Layer {number}") not in layers)
    return Layer(name=name, seed=len(layers), frequency=4.0, amplitude=0.25, octaves=3.0)


CLASSES = (
    NOISELOOM_OT_copy_recipe,
    NOISELOOM_OT_import_recipe,
    NOISELOOM_OT_export_recipe,
    NOISELOOM_OT_new_seed,
    NOISELOOM_OT_edit_list,
)
