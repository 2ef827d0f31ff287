"""The Displace panel."""

from functools import lru_cache
from typing import Any

from ...geometry.detail import octaves_carried
from ...parameters import RecipeError
from .. import recipes
from ..panel_parts import SidebarPanel, fields, message, section
from . import refresh, results, stack

_octaves_carried = lru_cache(maxsize=1)(octaves_carried)  # a redraw seldom changes the recipe


class NOISELOOM_PT_displace(SidebarPanel):
    bl_label = "Displace"
    bl_order = 1

    def draw(self, context: Any) -> None:
        layout, obj = self.body(), context.active_object
        modifier = stack.find(obj) if obj and obj.type == "MESH" else None
        if modifier is None:
            layout.operator("noiseloom.displace", icon="MOD_DISPLACE")
            layout.menu("NOISELOOM_MT_add", text="Add Object", icon="ADD")
            return
        if stack.get_input(modifier, "Baked"):
            first, last = (stack.get_input(modifier, f"{end} Frame") for end in ("First", "Last"))
            message(layout, context, f"Frames {first} to {last} are baked, and no longer follow the recipe or the mesh")
            layout.operator("noiseloom.free_animation", icon="TRASH")
            return
        chosen = obj.noiseloom
        if not obj.select_get():
            message(layout, context, f"Select {obj.name} for presets and buttons to reach it", "RESTRICT_SELECT_ON")
        if chosen.recipe != context.scene.noiseloom_recipe:
            box = layout.box().column(align=True)
            message(box, context, f"Displaced by {chosen.recipe.name if chosen.recipe else 'no recipe'}", "TEXTURE")
            box.operator("noiseloom.edit_object_recipe", icon="GREASEPENCIL")
            box.operator("noiseloom.displace", text="Use Active Recipe", icon="MOD_DISPLACE")
        fields(layout, chosen, ("strength", "mid_level"))
        _draw_status(layout, context, obj)
        if body := section(layout, "displace_options", "Options"):
            _draw_options(body, obj)
        row = layout.row(align=True)
        row.operator("noiseloom.apply_displacement", icon="CHECKMARK")
        row.operator("noiseloom.remove_displacement", icon="X")


def _draw_options(layout: Any, obj: Any) -> None:
    chosen = obj.noiseloom
    fields(layout, chosen, ("direction", "side", "space", *["space_object"] * (chosen.space == "OBJECT")))
    if chosen.space == "UV":
        layout.prop_search(chosen, "uv_map", obj.data, "uv_layers")
    row = layout.row(align=True)
    row.prop(chosen, "mask", icon="MOD_MASK")
    row.prop(chosen, "invert_mask", text="", icon="ARROW_LEFTRIGHT")
    fields(layout, chosen, ("detail", *["detail_size"] * (chosen.detail == "FIXED"), "use_normals"))
    layout.operator("noiseloom.bake_animation", icon="RENDER_ANIMATION")


def _draw_status(layout: Any, context: Any, obj: Any) -> None:
    if refresh.is_being_edited(obj):
        message(layout, context, "Updates in Object Mode")
        return
    if not obj.is_editable:
        message(layout, context, "Linked, so it shows what its own file stored; bake any animation there")
        return
    if problem := refresh.problem(obj):
        message(layout, context, f"Not updated: {problem}", "ERROR")
        return
    state = results.state(refresh.holders(obj)[0])
    try:
        carried, total = _octaves_carried(recipes.read(obj.noiseloom.recipe), state["spacing"])
    except (RecipeError, KeyError, AttributeError):  # not evaluated yet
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
    buttons = layout.column(align=True)
    buttons.operator("noiseloom.subdivide", icon="MOD_SUBSURF")
    buttons.operator("noiseloom.fit_recipe", icon="FULLSCREEN_ENTER")


CLASSES = (NOISELOOM_PT_displace,)
