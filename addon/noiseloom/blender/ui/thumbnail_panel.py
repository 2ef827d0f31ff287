"""The live thumbnail and histogram of the active recipe."""

from dataclasses import replace
from functools import lru_cache

import bpy

from ...imaging.thumbnail import SIZE, Thumbnail, View, thumbnail
from ...recipe.model import Recipe
from ..data import properties, recipes
from ..data.properties import props
from ..data.types import Context, Icon, Scene
from . import icons
from .recipe_panel import RecipePanel, in_image_editor

_ICONS: dict[str, Icon] = {
    "VALUE": "IMAGE_ALPHA",
    "RELIEF": "SHADING_SOLID",
    "THRESHOLD": "IMAGE_ZDEPTH",
    "SEAMS": "MESH_GRID",
}


def _solo(recipe: Recipe, index: int) -> Recipe:
    layer = replace(recipe.layers[min(index, len(recipe.layers) - 1)], mute=False, masks=(), factor=1.0)
    return replace(recipe, layers=(layer,), shape=())


@lru_cache(maxsize=1)
def _painted(
    recipe: Recipe, view: View, time: float, threshold: float, limits: tuple[float, float] | None
) -> Thumbnail:
    made, icon = thumbnail(recipe, view, time, threshold, limits), icons.canvas()
    icon.image_size = SIZE, SIZE
    icon.image_pixels_float.foreach_set(made.pixels.ravel())  # type: ignore[attr-defined]
    return made


def current(scene: Scene) -> Thumbnail:
    texture, view = scene.noiseloom_recipe, properties.read(View, scene.noiseloom_thumbnail)
    recipe, look = recipes.read(texture), texture.noiseloom_look
    recipe = _solo(recipe, texture.noiseloom.active_layer) if view.solo else recipe
    time = recipes.time(texture, scene) if recipe.moves() else 0.0
    return _painted(recipe, view, time, look.threshold, (look.low, look.high) if look.range == "GIVEN" else None)


class NOISELOOM_PT_thumbnail(RecipePanel):
    bl_label = "Thumbnail"
    bl_order = 0

    def draw(self, context: Context) -> None:
        layout, scene = self.body(), context.scene
        settings, texture = scene.noiseloom_thumbnail, scene.noiseloom_recipe
        try:
            shown = current(scene)
        except ValueError:  # The Recipe panel says why.
            return
        layout.use_property_split = False
        column = layout.column(align=True)
        column.template_icon(icons.canvas().icon_id, scale=8.5)
        ends = column.row()
        ends.active = False
        for text, side in zip(
            (f"{shown.bounds[0]:.3g}", "Bounds", f"{shown.bounds[1]:.3g}"), ("LEFT", "CENTER", "RIGHT"), strict=True
        ):
            cell = ends.row()
            cell.alignment = side  # type: ignore[assignment]
            cell.label(text=text)
        row = layout.row(align=True)
        for view, icon in _ICONS.items():
            row.prop_enum(settings, "view", view, text="", icon=icon)
        row.separator()
        row.prop(settings, "solo", text="", icon="SOLO_ON" if settings.solo else "SOLO_OFF")
        size = row.row(align=True)
        size.active = not texture.noiseloom.period[0]
        size.prop(settings, "size", text="")
        if settings.view == "THRESHOLD":
            layout.prop(texture.noiseloom_look, "threshold", text=f"Covers {shown.coverage:.0%} Above")
        elif settings.view == "SEAMS" and not all(texture.noiseloom.period[:2]):
            layout.label(text="Set a period to tile", icon="INFO")
        elif shown.clipped:
            layout.label(text=f"Bake range clips {shown.clipped:.1%}", icon="ERROR")


def stop() -> None:
    _painted.cache_clear()


NoiseloomThumbnail = properties.group("NoiseloomThumbnail", properties.annotations(View, update=None))
CLASSES = (NoiseloomThumbnail, NOISELOOM_PT_thumbnail, in_image_editor(NOISELOOM_PT_thumbnail))
PROPERTIES = ((bpy.types.Scene, "noiseloom_thumbnail", props.PointerProperty(type=NoiseloomThumbnail)),)
