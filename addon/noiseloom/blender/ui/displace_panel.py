"""The Displace panel."""

from functools import lru_cache

from ...geometry.detail import octaves_carried
from ...parameters import RecipeError
from ..data import mesh_results, modifiers, recipes
from ..data.types import Context, Object, UILayout
from ..live import scheduler
from .panel_parts import SidebarPanel, fields, message, section

_octaves_carried = lru_cache(maxsize=1)(octaves_carried)  # A redraw seldom changes the recipe.


class NOISELOOM_PT_displace(SidebarPanel):
    bl_label = "Displace"
    bl_order = 1

    def draw(self, context: Context) -> None:
        layout, obj = self.body(), context.active_object
        modifier = modifiers.find(obj) if obj and obj.type == "MESH" else None
        if modifier is None:
            layout.operator("noiseloom.displace", icon="MOD_DISPLACE")
            layout.menu("NOISELOOM_MT_add", text="Add Object", icon="ADD")
            return
        if modifiers.is_baked(obj):
            first, last = (modifiers.get_input(modifier, f"{end} Frame") for end in ("First", "Last"))
            message(layout, context, f"Frames {first} to {last} are baked, and no longer follow the recipe or the mesh")
            layout.operator("noiseloom.free_animation", icon="TRASH")
            return
        settings = obj.noiseloom
        if not obj.select_get():
            message(layout, context, f"Select {obj.name} for presets and buttons to reach it", "RESTRICT_SELECT_ON")
        if settings.recipe != context.scene.noiseloom_recipe:
            box = layout.box().column(align=True)
            message(box, context, f"Displaced by {settings.recipe.name if settings.recipe else 'no recipe'}", "TEXTURE")
            box.operator("noiseloom.edit_object_recipe", icon="GREASEPENCIL")
            box.operator("noiseloom.displace", text="Use Active Recipe", icon="MOD_DISPLACE")
        fields(layout, settings, ("strength", "mid_level"))
        _draw_status(layout, context, obj)
        if body := section(layout, "displace_options", "Options"):
            _draw_options(body, obj)
        row = layout.row(align=True)
        row.operator("noiseloom.apply_displacement", icon="CHECKMARK")
        row.operator("noiseloom.remove_displacement", icon="X")


def _draw_options(layout: UILayout, obj: Object) -> None:
    settings = obj.noiseloom
    fields(layout, settings, ("direction", "side", "space", *["space_object"] * (settings.space == "OBJECT")))
    if settings.space == "UV":
        layout.prop_search(settings, "uv_map", obj.data, "uv_layers")
    row = layout.row(align=True)
    row.prop(settings, "mask", icon="MOD_MASK")
    row.prop(settings, "invert_mask", text="", icon="ARROW_LEFTRIGHT")
    fields(layout, settings, ("detail", *["detail_size"] * (settings.detail == "FIXED"), "use_normals"))
    layout.operator("noiseloom.bake_animation", icon="RENDER_ANIMATION")


def _draw_status(layout: UILayout, context: Context, obj: Object) -> None:
    if obj.data.is_editmode or obj.mode == "SCULPT":
        message(layout, context, "Updates in Object Mode")
        return
    if not obj.is_editable:
        message(layout, context, "Linked, so it shows what its own file stored; bake any animation there")
        return
    if scheduler.problem(obj):
        return
    state = mesh_results.state(modifiers.result_meshes(obj)[0])
    try:
        carried, total = _octaves_carried(recipes.read(obj.noiseloom.recipe), state["spacing"])
    except (RecipeError, KeyError, AttributeError):  # It has not been evaluated yet.
        return
    # Always the same rows, or the sliders below would jump in the middle of a drag.
    column = layout.column(align=True)
    column.label(text=f"Carries {round(carried, 1):g} of {round(total, 1):g} octaves", icon="INFO")
    folds = column.row()
    folds.alert = folds.active = bool(state["folded"])
    if state["folded"]:
        folds.label(text=f"{state['folded']:,} vertices fold over", icon="ERROR")
    else:
        folds.label(text="Nothing folds over", icon="BLANK1")
    if obj.noiseloom.use_normals and not modifiers.get_input(modifiers.ours(obj), "Normals"):
        message(layout, context, "Blender's own normals, as a later modifier needs", "NORMALS_FACE")
    buttons = layout.column(align=True)
    buttons.operator("noiseloom.subdivide", icon="MOD_SUBSURF")
    buttons.operator("noiseloom.fit_recipe", icon="FULLSCREEN_ENTER")


CLASSES = (NOISELOOM_PT_displace,)
