"""The operators that bake into images."""

from collections.abc import Iterable
from dataclasses import replace

from ...imaging.settings import Area, Look
from ...imaging.steps import Task
from ..data import bake_settings, images, properties, recipes, surfaces
from ..data.evaluation import Block
from ..data.types import Context, Object, Texture, blend_data
from ..gpu.maps import BakedMap, compute
from ..live import baked_images
from ..nodes import baked_material
from . import bake_requests
from .long_operator import LongOperator
from .panel_parts import fields, layout_of


def _found(collection: Iterable[Block], uid: int | None) -> Block:
    for block in collection:
        if block.session_uid == uid:
            return block
    raise ValueError("The recipe or the object was removed during the bake")


class _BakeOperator(LongOperator):
    def plan(
        self, context: Context, texture: Texture, area: Area, maps: list[str], look: Look | None
    ) -> Task[dict[str, BakedMap]]:
        """Blender's data may be replaced before the work ends, so only the numbers that identify it are kept."""
        obj, self.job = (
            bake_requests.surface_object(context, area.domain),
            bake_requests.job(context, texture, area, maps, look),
        )
        self.uids, self.stamp = (texture.session_uid, obj and obj.session_uid), surfaces.stamp(obj, texture)
        return compute(self.job, maps, self.device)

    def sources(self) -> tuple[Texture, Object | None]:
        texture, obj = self.uids
        return _found(blend_data().textures, texture), _found(blend_data().objects, obj) if obj else None

    def end(self, context: Context, result: dict[str, BakedMap]) -> None:
        (texture, obj), job = self.sources(), vars(self).pop("job")
        existing = images.of(texture, obj)
        for name, baked in result.items():
            image = existing.get(name) or images.create(texture, obj, name, job)
            existing[name] = baked_images.show_baked(image, job, baked, self.stamp)
        if context.area and context.area.type == "IMAGE_EDITOR" and context.space_data.image not in existing.values():
            context.space_data.image = existing[next(iter(result))]
        self.report({"INFO"}, "Baked " + ", ".join(existing[name].name for name in result))
        bake_requests.warn(self, job.warnings(list(result)))


def _as_one_image(area: Area) -> Area:
    """An image shows all tiles at once, and follows the scene from frame to frame."""
    return replace(area, tiles_x=1, tiles_y=1, frame_count=area.frame_count if area.flipbook else 1)


class NOISELOOM_OT_bake(_BakeOperator):
    """Bake the chosen maps of the active recipe into images, which then follow the recipe"""

    bl_idname = "noiseloom.bake"
    bl_label = "Bake Images"
    __annotations__ = bake_settings.BAKE_ARGUMENTS

    def draw(self, _context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split = True
        fields(layout, self.properties, ("domain", "width", "height", "maps", "strength"))

    def begin(self, context: Context) -> Task[dict[str, BakedMap]]:
        scene = context.scene
        self.look_keys = bake_settings.complete(self, scene, scene.noiseloom_recipe)
        maps, area, look = (
            bake_settings.chosen_maps(self),
            _as_one_image(bake_requests.read_area(self)),
            properties.read(Look, self),
        )
        had_recipe = bool(scene.noiseloom_recipe)
        try:
            return self.plan(context, recipes.active(scene), area, maps, look)
        except ValueError:
            if not had_recipe:
                blend_data().textures.remove(scene.noiseloom_recipe)
            raise

    def end(self, context: Context, result: dict[str, BakedMap]) -> None:
        texture, _ = self.sources()
        for key in self.look_keys if texture.is_editable else ():  # Otherwise the images would lose this look.
            setattr(texture.noiseloom_look, key, getattr(self, key))
        super().end(context, result)


class NOISELOOM_OT_bake_detail(_BakeOperator):
    """Put the octaves that the displaced mesh is too coarse for into a normal map, and add that to its material"""

    bl_idname = "noiseloom.bake_detail"
    bl_label = "Bake Fine Detail"
    __annotations__ = {key: bake_settings.BAKE_ARGUMENTS[key] for key in ("width", "height", "padding", "device")}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        obj = context.active_object
        if not obj or not obj.noiseloom.recipe or not surfaces.is_displaced(obj, obj.noiseloom.recipe):
            return "Select a mesh that is displaced by a recipe"
        return surfaces.obstacle(obj) or baked_material.obstacle(obj) or super().obstacle(context)

    def begin(self, context: Context) -> Task[dict[str, BakedMap]]:
        bake_settings.complete(self, context.scene, None)
        area = Area(domain="surface", width=self.width, height=self.height, padding=self.padding)
        return self.plan(context, context.active_object.noiseloom.recipe, area, ["normal"], None)

    def end(self, context: Context, result: dict[str, BakedMap]) -> None:
        super().end(context, result)
        texture, obj = self.sources()
        assert obj
        image = images.of(texture, obj)["normal"]
        crowded = baked_material.add_normal_map(obj, image)
        image.use_fake_user = bool(crowded)  # Once it is linked, it goes when its object and their material do.
        if crowded:
            self.report(
                {"WARNING"}, f"Link the normal map by hand in {', '.join(crowded)}, which has no free Normal input"
            )


CLASSES = (NOISELOOM_OT_bake, NOISELOOM_OT_bake_detail)
