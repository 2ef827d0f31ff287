"""Choose among the presets that come with Noiseloom and the user's own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from .. import presets
from ..imaging.settings import Look
from ..recipe.model import Recipe
from . import icons, properties, recipes
from .base_operator import Operator
from .recipe_operators import RecipeOperator, hand_over


def user_folder() -> Path:
    """With Blender's other presets, outside the add-on, so that upgrading or removing it keeps them."""
    return Path(bpy.utils.user_resource("SCRIPTS", path="presets/noiseloom"))


def user_presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(user_folder().glob("*.json")) if not path.name.startswith(".")}


def _user_file(name: str) -> Path:
    if name not in user_presets():
        raise ValueError(f"You have no preset named {name!r} in {user_folder()}")
    return user_presets()[name]


def _is_untouched_preset(texture: Any) -> bool:
    try:
        recipe = recipes.read(texture)
        is_preset = recipe == presets.load(recipe.name) and texture.name.startswith(recipe.name)
        return is_preset and properties.read(Look, texture.noiseloom_look) == Look() and not texture.animation_data
    except ValueError:
        return False


class NOISELOOM_OT_new_recipe(Operator):
    """Start a new recipe from a preset; selected objects that used the last recipe take the new one"""

    bl_idname = "noiseloom.new_recipe"
    bl_label = "New Recipe"

    preset: StringProperty(
        name="Preset", description="The preset to start from", default=presets.DEFAULT, options={"SKIP_SAVE"}
    )
    is_own: BoolProperty(
        name="Own Preset", description="Look among the presets that you saved", options={"SKIP_SAVE", "HIDDEN"}
    )

    def run(self, context: Any) -> None:
        recipe = Recipe.load(_user_file(self.preset)) if self.is_own else presets.load(self.preset)
        previous = context.scene.noiseloom_recipe
        hand_over(context, previous, recipes.activate(context.scene, recipe, recipe.name or self.preset))
        # Browsing the gallery must not fill the file with recipes.
        if (
            previous
            and previous.is_editable
            and previous.users == previous.use_fake_user
            and _is_untouched_preset(previous)
        ):
            bpy.data.textures.remove(previous)


class NOISELOOM_OT_save_preset(RecipeOperator):
    """Keep the active recipe as a preset of your own, for every file"""

    bl_idname = "noiseloom.save_preset"
    bl_label = "Save as Preset"
    bl_options = {"INTERNAL"}

    name: StringProperty(name="Name", description="What to call the preset", options={"SKIP_SAVE"})
    overwrite: BoolProperty(name="Overwrite", description="Replace a preset of the same name", options={"SKIP_SAVE"})

    def invoke(self, context: Any, _event: Any) -> Any:
        self.name = context.scene.noiseloom_recipe.name
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        stem = "".join(c if c.isalnum() or c in " -_()" else "_" for c in self.name).strip()
        if not stem:
            raise ValueError("The preset needs a name")
        path = user_folder() / f"{stem}.json"
        if path.exists() and not self.overwrite:
            raise ValueError(f"You already have a preset named {stem!r}; choose another name, or Overwrite")
        recipe = replace(recipes.read(context.scene.noiseloom_recipe), name=self.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        recipe.save(path)


class NOISELOOM_OT_delete_preset(Operator):
    """Delete this preset of yours from the disk"""

    bl_idname = "noiseloom.delete_preset"
    bl_label = "Delete Preset"
    bl_options = {"INTERNAL"}

    preset: StringProperty(name="Preset", description="The preset to delete")

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_confirm(self, event, message=f"{self.preset} cannot be brought back.")

    def run(self, _context: Any) -> None:
        _user_file(self.preset).unlink()


class NOISELOOM_PT_presets(bpy.types.Panel):
    bl_label = "Presets"
    bl_description = "Start from a preset, or save your own"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = 33

    def draw(self, _context: Any) -> None:
        layout: Any = self.layout
        grid = layout.grid_flow(row_major=True, columns=6, even_columns=True)
        for name in presets.names():
            cell = grid.column(align=True)
            cell.template_icon(icons.of_file(presets.thumbnail(name)), scale=4.5)
            cell.operator("noiseloom.new_recipe", text=name.replace("_", " ").title()).preset = name
        layout.separator(type="LINE")
        own = layout.grid_flow(row_major=True, columns=4, even_columns=True)
        for name in user_presets():
            row = own.row(align=True)
            button = row.operator("noiseloom.new_recipe", text=name, translate=False)
            button.preset, button.is_own = name, True
            row.operator("noiseloom.delete_preset", text="", icon="X").preset = name
        own.operator("noiseloom.save_preset", icon="ADD")


CLASSES = (NOISELOOM_OT_new_recipe, NOISELOOM_OT_save_preset, NOISELOOM_OT_delete_preset, NOISELOOM_PT_presets)
