"""The operators that bake into images."""

from dataclasses import replace
from typing import Any

import bpy

from ...imaging.settings import Area, Look
from ...imaging.steps import Task
from .. import properties, recipes
from ..panel_parts import fields
from . import images, materials, requests, settings, surfaces, upkeep
from .progress import LongOperator


def _found(collection: Any, uid: int | None) -> Any:
    block = next((block for block in collection if block.session_uid == uid), None)
    if block is None and uid is not None:
        raise ValueError("The recipe or the object was removed during the bake")
    return block


class _BakeOperator(LongOperator):
    def plan(self: Any, context: Any, texture: Any, area: Area, maps: list[str], look: Look | None) -> Task[Any]:
        """Blender's data may be replaced before the work ends, so only the numbers that identify it are kept."""
        obj, self.job = requests.surface_object(context, area.domain), requests.job(context, texture, area, maps, look)
        self.uids, self.stamp = (texture.session_uid, obj and obj.session_uid), surfaces.stamp(obj, texture)
        return images.compute(self.job, maps, self.device)

    def sources(self: Any) -> tuple[Any, Any]:
        return _found(bpy.data.textures, self.uids[0]), _found(bpy.data.objects, self.uids[1])

    def end(self: Any, context: Any, result: dict[str, images.Result]) -> None:
        (texture, obj), job = self.sources(), vars(self).pop("job")
        existing = images.of(texture, obj)
        for name, baked in result.items():
            existing[name] = existing.get(name) or images.create(texture, obj, name, job)
            upkeep.show_baked(existing[name], job, baked, self.stamp)
        if context.area and context.area.type == "IMAGE_EDITOR" and context.space_data.image not in existing.values():
            context.space_data.image = existing[next(iter(result))]
        self.report({"INFO"}, "Baked " + ", ".join(existing[name].name for name in result))
        requests.warn(self, job.warnings(list(result)))


def _as_one_image(area: Area) -> Area:
    """An image shows all tiles at once, and follows the scene from frame to frame."""
    return replace(area, tiles_x=1, tiles_y=1, frame_count=area.frame_count if area.flipbook else 1)


class NOISELOOM_OT_bake(_BakeOperator):
    """Bake the chosen maps of the active recipe into images, which then follow the recipe"""

    bl_idname = "noiseloom.bake"
    bl_label = "Bake Images"
    __annotations__ = settings.BAKE_ARGUMENTS

    def draw(self, _context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        fields(layout, self.properties, ("domain", "width", "height", "maps", "strength"))

    def begin(self: Any, context: Any) -> Task[Any]:
        scene = context.scene
        self.look_keys = settings.complete(self, scene, scene.noiseloom_recipe)
        maps, area, look = (
            settings.chosen_maps(self),
            _as_one_image(requests.read_area(self)),
            properties.read(Look, self),
        )
        had_recipe = bool(scene.noiseloom_recipe)
        try:
            return self.plan(context, recipes.active(scene), area, maps, look)  # type: ignore[no-any-return]
        except ValueError:
            if not had_recipe:
                bpy.data.textures.remove(scene.noiseloom_recipe)
            raise

    def end(self: Any, context: Any, result: dict[str, images.Result]) -> None:
        texture, _ = self.sources()
        for key in self.look_keys if texture.is_editable else ():  # or the images would go back to the recipe's look
            setattr(texture.noiseloom_look, key, getattr(self, key))
        super().end(context, result)


class NOISELOOM_OT_bake_detail(_BakeOperator):
    """Put the octaves that the displaced mesh is too coarse for into a normal map, and add that to its material"""

    bl_idname = "noiseloom.bake_detail"
    bl_label = "Bake Fine Detail"
    __annotations__ = {key: settings.BAKE_ARGUMENTS[key] for key in ("width", "height", "padding", "device")}

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        obj = context.active_object
        if not obj or not obj.noiseloom.recipe or not surfaces.is_displaced(obj, obj.noiseloom.recipe):
            return "Select a mesh that is displaced by a recipe"
        return surfaces.obstacle(obj) or materials.obstacle(obj) or super().obstacle(context)

    def begin(self: Any, context: Any) -> Task[Any]:
        settings.complete(self, context.scene, None)
        area = Area(domain="surface", width=self.width, height=self.height, padding=self.padding)
        return self.plan(context, context.active_object.noiseloom.recipe, area, ["normal"], None)  # type: ignore[no-any-return]

    def end(self, context: Any, result: dict[str, images.Result]) -> None:
        super().end(context, result)
        texture, obj = self.sources()
        if crowded := materials.add_normal_map(obj, images.of(texture, obj)["normal"]):
            self.report(
                {"WARNING"}, f"Link the normal map by hand in {', '.join(crowded)}, which has no free Normal input"
            )


CLASSES = (NOISELOOM_OT_bake, NOISELOOM_OT_bake_detail)
