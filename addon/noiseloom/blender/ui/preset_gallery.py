"""Choose among the presets that come with Noiseloom and the user's own."""

from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ... import presets
from ...files import safe_name
from ...recipe.model import Recipe
from ..data import recipes
from ..data.types import Context, Event, Outcome
from ..live import scheduler
from ..nodes import terrain_material
from ..tools import recipe_changes
from . import icons
from .base_operator import Operator
from .panel_parts import layout_of
from .recipe_operators import RecipeOperator, selected_users

_PICTURE_ROWS = 4.5


def user_folder() -> Path:
    """With Blender's other presets, outside the add-on, so that upgrading or removing it keeps them."""
    return Path(bpy.utils.user_resource("SCRIPTS", path="presets/noiseloom"))


def user_presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(user_folder().glob("*.json")) if not path.name.startswith(".")}


def _user_file(name: str) -> Path:
    if name not in user_presets():
        raise ValueError(f"You have no preset named {name!r} in {user_folder()}")
    return user_presets()[name]


class NOISELOOM_OT_new_recipe(Operator):
    """Start a new recipe from a preset; selected objects that used the last recipe take the new one"""

    bl_idname = "noiseloom.new_recipe"
    bl_label = "New Recipe"

    preset: StringProperty(
        name="Preset",
        description="The preset to start from",
        default=presets.DEFAULT,
        options={"SKIP_SAVE"},
        search=lambda _operator, _context, _typed: presets.names(),
    )
    is_own: BoolProperty(
        name="Own Preset", description="Look among the presets that you saved", options={"SKIP_SAVE", "HIDDEN"}
    )

    def run(self, context: Context) -> None:
        previous = context.scene.noiseloom_recipe
        takers = selected_users(context, previous)
        if self.is_own:
            texture = recipes.create(Recipe.load(_user_file(self.preset)), self.preset)
        else:
            texture = recipes.create_preset(self.preset, previous.noiseloom.preset_scale if takers else 1.0)
        recipes.mark_untouched(recipes.activate(context.scene, texture))
        for obj in takers:
            recipe_changes.change_recipe(obj, texture)
            if not self.is_own:  # Leather at a mountain's strength would be all spikes.
                obj.noiseloom.strength, obj.noiseloom.mid_level = texture.noiseloom_look.strength, 0
                obj.noiseloom.side = "OUTWARD" if presets.look(self.preset).sea else "BOTH"
                terrain_material.follow_preset(obj, self.preset)
        if takers:
            scheduler.settle()  # Their maps let go of the previous recipe.
        recipes.discard_if_untouched(previous)


class NOISELOOM_OT_save_preset(RecipeOperator):
    """Keep the active recipe as a preset of your own, for every file"""

    bl_idname = "noiseloom.save_preset"
    bl_label = "Save as Preset"
    bl_options = {"INTERNAL"}

    name: StringProperty(name="Name", description="What to call the preset", options={"SKIP_SAVE"})
    overwrite: BoolProperty(name="Overwrite", description="Replace a preset of the same name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> Outcome:
        self.name = context.scene.noiseloom_recipe.name
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        stem = "".join(c if c.isalnum() or c in " -_()" else "_" for c in self.name).strip()
        if not stem:
            raise ValueError("The preset needs a name")
        path = user_folder() / f"{safe_name(stem)}.json"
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

    def invoke(self, context: Context, event: Event) -> Outcome:
        return context.window_manager.invoke_confirm(self, event, message=f"{self.preset} cannot be brought back.")

    def run(self, _context: Context) -> None:
        _user_file(self.preset).unlink()


class NOISELOOM_PT_presets(bpy.types.Panel):
    bl_label = "Presets"
    bl_description = "Start from a preset, or save your own"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = 28

    def draw(self, _context: Context) -> None:
        layout = layout_of(self)
        grid = layout.grid_flow(row_major=True, columns=5, even_columns=True)
        for name in presets.names():
            cell = grid.column(align=True)
            # A picture takes no clicks, so it is drawn over a button whose row claims no height.
            behind = cell.row()
            behind.ui_units_y, behind.scale_y = 0.01, _PICTURE_ROWS
            behind.operator("noiseloom.new_recipe", text=" ", emboss=False).preset = name
            cell.template_icon(icons.of_file(presets.thumbnail(name)), scale=_PICTURE_ROWS)
            cell.operator("noiseloom.new_recipe", text=presets.label(name)).preset = name
        layout.separator(type="LINE")
        own = layout.grid_flow(row_major=True, columns=4, even_columns=True)
        for name in user_presets():
            row = own.row(align=True)
            button = row.operator("noiseloom.new_recipe", text=name, translate=False)
            button.preset, button.is_own = name, True
            row.operator("noiseloom.delete_preset", text="", icon="X").preset = name
        own.operator("noiseloom.save_preset", icon="ADD")


CLASSES = (NOISELOOM_OT_new_recipe, NOISELOOM_OT_save_preset, NOISELOOM_OT_delete_preset, NOISELOOM_PT_presets)
