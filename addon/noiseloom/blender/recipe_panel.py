"""The panels that edit the active recipe, in the 3D Viewport and in the Image Editor."""

from functools import lru_cache
from typing import Any

import bpy

from ..backends.arrays import fastest_backend
from ..parameters import RecipeError
from ..recipe.model import Recipe
from . import recipes
from .layer_panel import draw_layer, draw_steps, list_button
from .list_editing import active_layer
from .panel_parts import SidebarPanel, fields, message, section

_snapped = lru_cache(maxsize=1)(Recipe.snapped)  # a redraw seldom changes the recipe


class NOISELOOM_UL_layers(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _recipe: Any, layer: Any, _icon: Any, _owner: Any, _key: Any
    ) -> None:
        row = layout.row(align=True)
        row.active = not layer.mute
        placeholder = layout.enum_item_name(layer, "family", layer.family)
        row.prop(layer, "name", text="", emboss=False, placeholder=placeholder)
        row.prop(layer, "mute", text="", emboss=False, icon="HIDE_ON" if layer.mute else "HIDE_OFF")


class NOISELOOM_PT_recipe(SidebarPanel):
    bl_label = "Recipe"
    bl_order = 0

    def draw(self, context: Any) -> None:
        layout, texture = self.body(), context.scene.noiseloom_recipe
        layout.template_ID(
            context.scene, "noiseloom_recipe", new="noiseloom.copy_recipe" if texture else "noiseloom.new_recipe"
        )
        row = layout.row(align=True)
        row.popover("NOISELOOM_PT_presets", icon="PRESET")
        row.operator("noiseloom.new_seed", text="", icon="FILE_REFRESH")
        row.operator("noiseloom.import_recipe", text="", icon="IMPORT")
        row.operator("noiseloom.export_recipe", text="", icon="EXPORT")
        if texture:
            try:
                recipes.read(texture)
            except RecipeError as error:
                message(layout.box(), context, str(error).removeprefix(f"{texture.name}: "), "ERROR")
        engine = layout.row()
        engine.active = False
        engine.label(text="Runs on native SIMD code" if fastest_backend() == "native" else "Runs on NumPy (slower)")


class RecipePanel(SidebarPanel):
    """A panel that needs a recipe."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        texture = context.scene.noiseloom_recipe
        return bool(texture and texture.noiseloom.layers)


class NOISELOOM_PT_layers(RecipePanel):
    bl_label = "Layers"
    bl_order = 2

    def draw(self, context: Any) -> None:
        layout, settings = self.body(), context.scene.noiseloom_recipe.noiseloom
        row = layout.row()
        row.template_list("NOISELOOM_UL_layers", "", settings, "layers", settings, "active_layer", rows=3)
        buttons = row.column(align=True)
        for action, icon in (("ADD", "ADD"), ("REMOVE", "REMOVE"), ("UP", "TRIA_UP"), ("DOWN", "TRIA_DOWN")):
            list_button(buttons, "LAYERS", action, icon, settings.active_layer)
        layer = active_layer(settings)
        draw_layer(layout, layer, is_first=layer == next((other for other in settings.layers if not other.mute), None))


class NOISELOOM_PT_stack_shape(RecipePanel):
    bl_label = "Shape the Stack"
    bl_order = 3
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        draw_steps(self.body(), context.scene.noiseloom_recipe.noiseloom.shape, "STACK_SHAPE")


class NOISELOOM_PT_repeat(RecipePanel):
    bl_label = "Tiling and Time"
    bl_order = 4
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, texture = self.body(), context.scene.noiseloom_recipe
        fields(layout, texture.noiseloom, ("period", "loop", "start_time", "time", "use_scene_time"))
        try:
            notes = _snapped(recipes.read(texture))
        except RecipeError:
            notes = []  # the Recipe panel shows the error
        if loop := texture.noiseloom.loop:
            render = context.scene.render
            message(layout, context, f"Loops every {loop * render.fps / render.fps_base:.6g} frames", "TIME")
        if notes and (body := section(layout, "snapped", f"Adjusted to Repeat ({len(notes)})")):
            for note in notes:
                message(body, context, note, "SNAP_ON")


def in_image_editor(panel: Any) -> Any:
    """A twin of a sidebar panel. Blender cannot register a subclass of a registered class beside it."""
    members = {key: value for key, value in vars(panel).items() if not key.startswith("__")}
    return type(f"{panel.__name__}_in_image_editor", panel.__bases__, members | {"bl_space_type": "IMAGE_EDITOR"})


_PANELS = (NOISELOOM_PT_recipe, NOISELOOM_PT_layers, NOISELOOM_PT_stack_shape, NOISELOOM_PT_repeat)
CLASSES = (NOISELOOM_UL_layers, *_PANELS, *map(in_image_editor, _PANELS))
