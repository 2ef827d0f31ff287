"""The panels that edit the active recipe, in the 3D Viewport and in the Image Editor."""

from functools import lru_cache
from pathlib import Path

import bpy

from ...backends.arrays import native_fault
from ...parameters import RecipeError
from ...recipe.model import Recipe
from ..data import recipes
from ..data.types import Context, PropertyGroup, UILayout
from ..live import scheduler
from .layer_panel import draw_layer, draw_steps, list_button
from .list_editing import active_layer
from .panel_parts import SidebarPanel, fields, message, section

_MOST_PROBLEMS = 4
_snapped = lru_cache(maxsize=1)(Recipe.snapped)  # A redraw seldom changes the recipe.


class NOISELOOM_UL_layers(bpy.types.UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _recipe: PropertyGroup,
        layer: PropertyGroup,
        _icon: int,
        _owner: PropertyGroup,
        _key: str,
    ) -> None:
        row = layout.row(align=True)
        row.active = not layer.mute
        placeholder = layout.enum_item_name(layer, "family", layer.family)
        row.prop(layer, "name", text="", emboss=False, placeholder=placeholder)
        row.prop(layer, "mute", text="", emboss=False, icon="HIDE_ON" if layer.mute else "HIDE_OFF")


class NOISELOOM_PT_recipe(SidebarPanel):
    bl_label = "Recipe"
    bl_order = 0

    def draw(self, context: Context) -> None:
        layout, texture = self.body(), context.scene.noiseloom_recipe
        layout.template_ID(
            context.scene, "noiseloom_recipe", new="noiseloom.copy_recipe" if texture else "noiseloom.new_recipe"
        )
        row = layout.row(align=True)
        row.popover("NOISELOOM_PT_presets", icon="PRESET")
        row.operator("noiseloom.new_seed", text="", icon="FILE_REFRESH")
        row.operator("noiseloom.import_recipe", text="", icon="IMPORT")
        row.operator("noiseloom.export_recipe", text="", icon="EXPORT")
        reason = ""
        if texture:
            try:
                recipes.read(texture)
            except RecipeError as error:
                reason = str(error)
                message(layout.box(), context, reason.removeprefix(f"{texture.name}: "), "ERROR")
        _draw_problems(layout, context, shown=reason)
        engine = layout.column()
        engine.active = False
        message(engine, context, _backend(), "NONE")


def _backend() -> str:
    if not (fault := native_fault()):
        return "Runs on native SIMD code"
    # The portable zip comes without llvmlite, and so has no fault to report.
    is_portable = not (Path(__file__).parents[2] / "wheels").is_dir() and "No module named" in fault
    return "Runs on NumPy (slower)" if is_portable else f"Runs on NumPy, since native code did not load: {fault}"


def _draw_problems(layout: UILayout, context: Context, shown: str) -> None:
    """Each result that is not up to date. Those with one cause are listed together."""
    causes: dict[str, list[str]] = {}
    for name, cause in scheduler.problems():
        causes.setdefault(cause, []).append(name)
    for cause, names in list(causes.items())[:_MOST_PROBLEMS]:
        listed = ", ".join(names[:_MOST_PROBLEMS]) + f" and {len(names) - _MOST_PROBLEMS} more" * (
            len(names) > _MOST_PROBLEMS
        )
        message(layout.box(), context, f"Not updated: {listed}" + f" ({cause})" * (cause != shown), "ERROR")
    if len(causes) > _MOST_PROBLEMS:
        layout.label(text="The console lists the other problems")


class RecipePanel(SidebarPanel):
    """A panel that needs a recipe."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        texture = context.scene.noiseloom_recipe
        return bool(texture and texture.noiseloom.layers)


class NOISELOOM_PT_layers(RecipePanel):
    bl_label = "Layers"
    bl_order = 2

    def draw(self, context: Context) -> None:
        layout, settings = self.body(), context.scene.noiseloom_recipe.noiseloom
        row = layout.row()
        row.template_list("NOISELOOM_UL_layers", "", settings, "layers", settings, "active_layer", rows=3)
        buttons = row.column(align=True)
        for action in ("ADD", "REMOVE", "UP", "DOWN"):
            list_button(buttons, "LAYERS", action, settings.active_layer)
        layer = active_layer(settings)
        draw_layer(layout, layer, is_first=layer == next((other for other in settings.layers if not other.mute), None))


class NOISELOOM_PT_stack_shape(RecipePanel):
    bl_label = "Shape the Stack"
    bl_order = 3
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        draw_steps(self.body(), context.scene.noiseloom_recipe.noiseloom.shape, "STACK_SHAPE")


class NOISELOOM_PT_repeat(RecipePanel):
    bl_label = "Tiling and Time"
    bl_order = 4
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, texture = self.body(), context.scene.noiseloom_recipe
        fields(layout, texture.noiseloom, ("period", "loop", "start_time", "time", "use_scene_time"))
        try:
            notes = _snapped(recipes.read(texture))
        except RecipeError:
            notes = []  # The Recipe panel shows the error.
        if loop := texture.noiseloom.loop:
            render = context.scene.render
            message(layout, context, f"Loops every {loop * render.fps / render.fps_base:.6g} frames", "TIME")
        if notes and (body := section(layout, "snapped", f"Adjusted to Repeat ({len(notes)})")):
            for note in notes:
                message(body, context, note, "SNAP_ON")


def in_image_editor(panel: type[SidebarPanel]) -> type[SidebarPanel]:
    """A twin of a sidebar panel. Blender cannot register a subclass of a registered class beside it."""
    members = {key: value for key, value in vars(panel).items() if not key.startswith("__")}
    return type(f"{panel.__name__}_in_image_editor", panel.__bases__, members | {"bl_space_type": "IMAGE_EDITOR"})


_PANELS = (NOISELOOM_PT_recipe, NOISELOOM_PT_layers, NOISELOOM_PT_stack_shape, NOISELOOM_PT_repeat)
CLASSES = (NOISELOOM_UL_layers, *_PANELS, *map(in_image_editor, _PANELS))
