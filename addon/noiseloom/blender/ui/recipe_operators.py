"""Operators that copy, load, save and reseed recipes."""

import random
from pathlib import Path

import bpy
from bpy.props import IntProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...files import safe_name
from ...recipe.model import Recipe
from ..data import recipes
from ..data.types import Context, Event, Object, Outcome, Texture
from ..tools import recipe_changes
from .base_operator import Operator


def chosen_path(filepath: str) -> Path:
    if not filepath:
        raise ValueError("No file was chosen: 'filepath' is empty")
    return Path(bpy.path.abspath(filepath))


class RecipeOperator(Operator):
    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if context.scene.noiseloom_recipe else "There is no active recipe; add or import one"


class EditOperator(RecipeOperator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        texture = context.scene.noiseloom_recipe
        is_linked = texture and not texture.is_editable
        return "The recipe is linked from another file; make it local first" if is_linked else super().obstacle(context)


def selected_users(context: Context, texture: Texture) -> list[Object]:
    """The selected objects that a recipe displaces."""
    displaced = [obj for obj in context.selected_objects if obj.is_property_set("noiseloom") and obj.is_editable]
    return [obj for obj in displaced if texture and obj.noiseloom.recipe == texture]


class NOISELOOM_OT_copy_recipe(RecipeOperator):
    """Continue on a copy of this recipe; selected objects that used it take the copy"""

    bl_idname = "noiseloom.copy_recipe"
    bl_label = "Duplicate Recipe"

    def run(self, context: Context) -> None:
        previous = context.scene.noiseloom_recipe
        copy = recipes.activate(context.scene, previous.copy())
        for obj in selected_users(context, previous):
            recipe_changes.change_recipe(obj, copy)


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

    def run(self, context: Context) -> None:
        path = chosen_path(self.filepath)
        recipe = Recipe.load(path, self.dimensions)
        recipes.activate(context.scene, recipes.create(recipe, recipe.name or path.stem))


class ExportOperator(RecipeOperator, ExportHelper):  # type: ignore[misc]
    """Offers the recipe's name for the file."""

    bl_options = {"REGISTER"}
    filename_ext = ""

    def invoke(self, context: Context, _event: Event) -> Outcome:
        self.filepath = safe_name(context.scene.noiseloom_recipe.name) + self.filename_ext
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class NOISELOOM_OT_export_recipe(ExportOperator):
    """Save the active recipe as a file"""

    bl_idname = "noiseloom.export_recipe"
    bl_label = "Export Recipe"

    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        recipes.read(context.scene.noiseloom_recipe).save(chosen_path(self.filepath))


class NOISELOOM_OT_new_seed(EditOperator):
    """Give every layer a new random seed"""

    bl_idname = "noiseloom.new_seed"
    bl_label = "New Seed"

    def run(self, context: Context) -> None:
        for layer in context.scene.noiseloom_recipe.noiseloom.layers:
            layer.seed = random.choice([seed for seed in random.sample(range(10000), 2) if seed != layer.seed])


CLASSES = (
    NOISELOOM_OT_copy_recipe,
    NOISELOOM_OT_import_recipe,
    NOISELOOM_OT_export_recipe,
    NOISELOOM_OT_new_seed,
)
