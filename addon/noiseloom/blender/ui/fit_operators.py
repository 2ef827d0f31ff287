"""Operators that match the recipe, or the area that is baked, to a displaced object."""

import math
from collections.abc import Iterator

import numpy as np
from bpy.props import FloatProperty
from numpy.typing import NDArray

from ...parameters import Items, Record, Section
from ...presets.scaling import SIZE, Growth, growths, scaled
from ...recipe.model import Recipe
from ..data import displacement_inputs, keyframes, modifiers, recipes
from ..data.types import Context, Object, PropertyGroup, Scene, Texture
from .recipe_operators import EditOperator, RecipeOperator, selected_users


def is_fitting(context: Context) -> bool:
    return modifiers.is_displaced_by(context.active_object, context.scene.noiseloom_recipe)


def _obstacle(context: Context) -> str | None:
    if not is_fitting(context):
        return "Select a mesh that the active recipe displaces"
    return None if context.mode == "OBJECT" else "Switch to Object Mode first"


def _box(context: Context) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    obj = context.active_object
    return displacement_inputs.box(
        obj, modifiers.result_meshes(obj)[0], context.scene, context.evaluated_depsgraph_get()
    )


class NOISELOOM_OT_fit_recipe(EditOperator):
    """Scale all layers and the strength, so that the recipe looks on this object as a preset does on one of 2 units"""

    bl_idname = "noiseloom.fit_recipe"
    bl_label = "Fit Recipe to Object"
    bl_options = {"REGISTER", "UNDO"}

    size: FloatProperty(
        name="Size",
        description="The width that the recipe should suit; by default the object's",
        min=1e-3,
        max=1e5,
        unit="LENGTH",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return super().obstacle(context) or _obstacle(context)

    def run(self, context: Context) -> None:
        texture = context.scene.noiseloom_recipe
        if not self.properties.is_property_set("size"):
            low, high = _box(context)
            self.size = max(high - low)
        factor = self.size / SIZE / texture.noiseloom.preset_scale
        objects = [obj for obj in {context.active_object, *selected_users(context, texture)} if obj.is_editable]
        scaled(recipes.read(texture), factor)  # This raises, before any change, if a setting would leave its range.
        keyframes.refuse_tweaked(texture, *objects)
        texture.noiseloom.preset_scale, context.scene.noiseloom_thumbnail.size = self.size / SIZE, self.size
        if math.isclose(factor, 1, rel_tol=1e-6):
            return
        for layer in texture.noiseloom.layers:
            if layer.dimensions == 4 and not layer.use_evolve:  # It evolves at a speed of 1, which must grow too.
                layer.use_evolve, layer.evolve = True, 1
        _scale(texture, [*_lengths(Recipe, texture.noiseloom, factor), (texture.noiseloom_look, "strength", factor)])
        for obj in objects:
            _scale(obj, [(obj.noiseloom, "strength", factor)])


def _lengths(record: type[Record], owner: PropertyGroup, factor: float) -> Iterator[tuple[PropertyGroup, str, Growth]]:
    """Those that are switched off too, since a keyframe or the user may switch them on."""
    for key, growth in growths(record, getattr(owner, "kind", "").lower(), factor).items():
        yield owner, key, growth
    for key, parameter in record.parameters().items():
        if isinstance(parameter, Items | Section):
            for part in getattr(owner, key) if isinstance(parameter, Items) else [getattr(owner, key)]:
                yield from _lengths(parameter.record, part, factor)


def _scale(block: Texture | Object, settings: list[tuple[PropertyGroup, str, Growth]]) -> None:
    keyframes.scale(block, {owner.path_from_id(key): growth for owner, key, growth in settings})
    for owner, key, growth in settings:
        setattr(owner, key, np.multiply(getattr(owner, key), growth).tolist())


class NOISELOOM_OT_fit_area(RecipeOperator):
    """Bake just the part of the noise that the active object shows, at its strength, or else the thumbnail's part"""

    bl_idname = "noiseloom.fit_area"
    bl_label = "Fit Area"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return super().obstacle(context) or (_obstacle(context) if is_fitting(context) else None)

    def run(self, context: Context) -> None:
        area, texture = context.scene.noiseloom_bake, context.scene.noiseloom_recipe
        low, high = _box(context) if is_fitting(context) else _thumbnail_box(context.scene)
        if area.domain == "SPHERE":
            area.origin, area.radius = (low + high) / 2, max(high - low) / 2
        else:
            area.origin, area.extent = low, high - low
        if is_fitting(context) and texture.is_editable:
            texture.noiseloom_look.strength = context.active_object.noiseloom.strength


def _thumbnail_box(scene: Scene) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    period = np.array(scene.noiseloom_recipe.noiseloom.period)
    sides = np.where(period, period, period[0] or scene.noiseloom_thumbnail.size)
    sides[2] *= scene.noiseloom_bake.domain != "PLANE"
    low = np.where(period, 0, -sides / 2)
    return low, low + sides


CLASSES = (NOISELOOM_OT_fit_recipe, NOISELOOM_OT_fit_area)
