"""The Bake panel, in the 3D Viewport and in the Image Editor."""

import bpy

from ...imaging.maps import MAPS
from ...imaging.settings import PACKED_KEYS
from ..data import bake_jobs, surfaces
from ..data.types import Context, PropertyGroup, Texture, UILayout
from ..gpu import gpu_baking
from . import fit_operators, long_operator
from .map_operators import current_images
from .panel_parts import fields, message, section
from .recipe_panel import RecipePanel, in_image_editor

_AREA_KEYS = {
    "PLANE": ("origin", "extent", "sampling", "fade"),
    "SPHERE": ("radius", "origin", "fade"),
    "VOLUME": ("origin", "extent", "sampling", "columns", "fade"),
    "SURFACE": ("padding", "fade"),
}
# The maps that have settings of their own. The first one's decide which others show, and so must not move.
_MAP_KEYS = {
    "packed": (),
    "normal": ("normal_space", "green"),
    "color": (),
    "roughness": ("roughness_low", "roughness_high"),
    "curvature": ("curvature_radius", "curvature_scale"),
    "mask": ("threshold", "softness"),
    "flow": ("flow", "flow_scale", "green"),
}


class NOISELOOM_PT_bake(RecipePanel):
    bl_label = "Bake"
    bl_order = 5

    def draw(self, context: Context) -> None:
        layout, settings, texture = self.body(), context.scene.noiseloom_bake, context.scene.noiseloom_recipe
        layout.prop(settings, "domain")
        size = layout.column(align=True)
        for key in ("width", "height", *["slices"] * (settings.domain == "VOLUME")):
            size.prop(settings, key)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.use_property_split = False
        for name in MAPS:
            grid.prop_enum(settings, "maps", name.upper())
        look, obj = texture.noiseloom_look, context.active_object
        strength = layout.row()
        strength.active = not (settings.domain == "SURFACE" and surfaces.is_displaced(obj, texture))
        strength.prop(look, "strength")
        fields(layout, look, ("range", *("low", "high") * (look.range == "GIVEN")))
        layout.prop(settings, "device")
        if gpu_baking.state.notice:
            message(layout, context, gpu_baking.state.notice)
        if settings.domain != "SURFACE":
            target = "Object" if fit_operators.is_fitting(context) else "Thumbnail"
            layout.operator("noiseloom.fit_area", text=f"Fit Area to {target}", icon="FULLSCREEN_ENTER")
        if settings.domain == "VOLUME" and all(layer.dimensions == 2 for layer in texture.noiseloom.layers):
            message(layout, context, "All layers are 2D, so the slices will be alike; try the Cloud Volume preset")
        _draw_actions(layout, context)
        _draw_images(layout, context)
        _draw_map_settings(layout, settings, texture)
        if body := section(layout, "bake_area", _area_label(settings, texture)):
            fields(body, settings, _AREA_KEYS[settings.domain])
        if body := section(layout, "bake_frames", "Animation"):
            _draw_animation(body, context, settings)
        if body := section(layout, "bake_files", "Files"):
            _draw_files(body, settings)


def _area_label(settings: PropertyGroup, texture: Texture) -> str:
    sides = [given or period or 1 for given, period in zip(settings.extent, texture.noiseloom.period, strict=True)]
    shown = sides[: {"PLANE": 2, "VOLUME": 3}.get(settings.domain, 0)]
    return f"Area ({' x '.join(f'{side:.4g}' for side in shown)})" if shown else "Area"


def _draw_actions(layout: UILayout, context: Context) -> None:
    column, obj = layout.column(align=True), context.active_object
    row = column.row()
    row.scale_y = 1.3
    if long_operator.running:
        share = long_operator.running[0].progress
        row.progress(factor=share, text=f"{share:.0%}, Esc cancels")
    else:
        row.operator("noiseloom.bake", icon="RENDER_STILL")
    column.operator("noiseloom.create_material", icon="MATERIAL")
    if obj and obj.noiseloom.recipe and surfaces.is_displaced(obj, obj.noiseloom.recipe):
        column.operator("noiseloom.bake_detail", icon="NORMALS_FACE")


def _draw_images(layout: UILayout, context: Context) -> None:
    images, column = current_images(context), layout.column(align=True)
    column.use_property_split = False
    for name in filter(images.__contains__, MAPS):
        image, row = images[name], column.row(align=True)
        if context.space_data and context.space_data.type == "IMAGE_EDITOR":
            is_shown = context.space_data.image == image
            show = row.operator("noiseloom.show_image", text=image.name, translate=False, depress=is_shown)
            show.name = image.name
        else:
            row.label(text=image.name, icon="IMAGE_DATA", translate=False)
        row.prop(image.noiseloom, "use_live", text="", icon="LINKED" if image.noiseloom.use_live else "UNLINKED")
    if painted := [image.name for image in images.values() if image.noiseloom.is_painted]:
        message(layout, context, f"Frozen to keep your painting: {', '.join(painted)}", "BRUSH_DATA")
    if images and context.scene.render.use_persistent_data and bpy.app.version < (5, 0):
        message(layout, context, "With Persistent Data, this Blender renders the first frame's images throughout")


def _draw_map_settings(layout: UILayout, settings: PropertyGroup, texture: Texture) -> None:
    look, wanted = texture.noiseloom_look, set(settings.maps)
    if "PACKED" in wanted:
        wanted |= {getattr(look, key).partition("_")[0] for key in PACKED_KEYS}
    for name, keys in _MAP_KEYS.items():
        if name.upper() not in wanted or not (body := section(layout, f"bake_{name}", f"{MAPS[name].label} Map")):
            continue
        fields(body, look, keys)
        if name == "color" and texture.use_color_ramp:
            body.use_property_split = False
            body.template_color_ramp(texture, "color_ramp")
        elif name == "color":
            body.operator("noiseloom.add_ramp", icon="COLOR")
        for key in PACKED_KEYS if name == "packed" else ():
            column = body.column(align=True)
            column.prop(look, key)
            row = column.row(align=True)
            row.use_property_split = False
            row.prop(look, f"{key}_recipe", text="", placeholder="This recipe")
            row.operator_menu_enum("noiseloom.pack_preset", "preset", text="", icon="PRESET").channel = key


def _draw_animation(layout: UILayout, context: Context, settings: PropertyGroup) -> None:
    layout.prop(settings, "frame_count")
    details = layout.column()
    details.active = settings.frame_count > 1
    fields(details, settings, ("duration", *("flipbook", "columns") * (settings.domain != "VOLUME")))
    texture = context.scene.noiseloom_recipe
    if settings.frame_count > 1 and texture.animation_data:
        seconds = settings.duration if settings.use_duration else texture.noiseloom.loop or 1
        message(
            layout,
            context,
            f"Takes keyframes from frame 1 to {bake_jobs.scene_frame(context.scene, seconds):g}",
            "KEYFRAME",
        )
    if settings.frame_count > 1 and not texture.noiseloom.loop:
        message(layout, context, "For a seamless loop, set Loop under Tiling and Time")


def _draw_files(layout: UILayout, settings: PropertyGroup) -> None:
    layout.prop(settings, "filepath", text="")
    is_raw = settings.file_format in ("RAW", "R16")
    fields(layout, settings, ("engine", *["meters"] * (settings.engine != "NONE"), "file_format"))
    bits = layout.row()
    bits.active = settings.file_format != "EXR" or settings.engine != "NONE"
    bits.prop(settings, "bits", expand=True)
    if settings.domain == "PLANE":
        tiles = layout.column(align=True)
        tiles.prop(settings, "tiles_x")
        tiles.prop(settings, "tiles_y", text="Y")
    fields(layout, settings, (*["rows"] * is_raw, *["sidecar"] * (settings.engine == "NONE"), "overwrite"))
    layout.operator("noiseloom.export_maps", icon="EXPORT")


CLASSES = (NOISELOOM_PT_bake, in_image_editor(NOISELOOM_PT_bake))
