"""Operators that set maps up, and show them."""

import bpy

from ... import presets
from ...imaging import ramps
from ...imaging.settings import PACKED_KEYS
from ..data import applied_meshes, datablocks, images, recipes
from ..data.node_writer import fill_ramp
from ..data.types import Context, Image, blend_data
from ..nodes import baked_material
from .base_operator import Operator
from .recipe_operators import EditOperator


class NOISELOOM_OT_create_material(Operator):
    """Wire the baked maps into a new material for the active object"""

    bl_idname = "noiseloom.create_material"
    bl_label = "Create Material"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        obj = context.active_object
        return (obj and baked_material.obstacle(obj)) or (None if current_images(context) else "Bake some maps first")

    def run(self, context: Context) -> None:
        obj, texture = context.active_object, context.scene.noiseloom_recipe
        material = baked_material.create(texture.name, current_images(context), applied_meshes.has_relief(obj, texture))
        if obj:
            datablocks.replace_active_material(obj, material)
            if obj.type == "MESH" and not obj.data.uv_layers:
                self.report({"WARNING"}, f"{obj.name} has no UV map; unwrap it to see the maps")
        else:
            material.use_fake_user = True
        self.report({"INFO"}, f"Created {material.name}")


def current_images(context: Context) -> dict[str, Image]:
    """The active recipe's images: the active object's own, if it has any or the domain is a mesh."""
    texture, obj = context.scene.noiseloom_recipe, context.active_object
    own, common = images.of(texture, obj) if obj else {}, images.of(texture, None)
    return (own or common) if context.scene.noiseloom_bake.domain == "SURFACE" else (common or own)


class NOISELOOM_OT_add_ramp(EditOperator):
    """Choose the color map's colors"""

    bl_idname = "noiseloom.add_ramp"
    bl_label = "Edit Colors"

    def run(self, context: Context) -> None:
        texture = context.scene.noiseloom_recipe
        had_ramp, texture.use_color_ramp = bool(texture.color_ramp), True
        if not had_ramp:
            fill_ramp(texture.color_ramp, ramps.DEFAULT)


class NOISELOOM_OT_pack_preset(EditOperator):
    """Take this channel from a preset, which becomes a recipe of its own"""

    bl_idname = "noiseloom.pack_preset"
    bl_label = "Pack a Preset"

    channel: bpy.props.EnumProperty(
        name="Channel", description="The channel to fill", items=[(key, key, "") for key in PACKED_KEYS]
    )
    preset: bpy.props.EnumProperty(
        name="Preset", description="What to fill it with", items=[(n, presets.label(n), "") for n in presets.names()]
    )

    def run(self, context: Context) -> None:
        texture = context.scene.noiseloom_recipe
        other = recipes.create_preset(self.preset, texture.noiseloom.preset_scale)
        recipes.mark_untouched(other)
        previous = getattr(texture.noiseloom_look, key := f"{self.channel}_recipe")
        setattr(texture.noiseloom_look, key, other)
        recipes.discard_if_untouched(previous)


class NOISELOOM_OT_show_image(Operator):
    """Show this image"""

    bl_idname = "noiseloom.show_image"
    bl_label = "Show Image"
    bl_options = {"INTERNAL"}

    name: bpy.props.StringProperty(name="Name", description="The image's name")

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if context.area and context.area.type == "IMAGE_EDITOR" else "This needs an Image Editor"

    def run(self, context: Context) -> None:
        context.space_data.image = blend_data().images.get(self.name)


CLASSES = (NOISELOOM_OT_create_material, NOISELOOM_OT_add_ramp, NOISELOOM_OT_pack_preset, NOISELOOM_OT_show_image)
