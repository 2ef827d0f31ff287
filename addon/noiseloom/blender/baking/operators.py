"""The operators that bake into images and into files."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...files import safe_name
from ...imaging import ramps
from ...imaging.export import Export, Report
from ...imaging.job import Job
from ...imaging.settings import Area, Look, Output
from ...imaging.steps import Task
from .. import properties, recipes
from ..base_operator import Operator
from ..node_writer import fill_ramp
from ..panel_parts import fields
from ..recipe_operators import EditOperator
from ..shading import gpu_baking
from . import images, jobs, materials, settings, surfaces, upkeep
from .progress import LongOperator


def _surface_object(context: Any, domain: str) -> Any:
    """The object whose UVs a bake of this domain goes through."""
    return context.active_object if domain.lower() == "surface" else None


def _found(collection: Any, uid: int | None) -> Any:
    block = next((block for block in collection if block.session_uid == uid), None)
    if block is None and uid is not None:
        raise ValueError("The recipe or the object was removed during the bake")
    return block


def _job(context: Any, texture: Any, area: Area, maps: list[str], look: Look | None) -> Job:
    obj, scene, depsgraph = _surface_object(context, area.domain), context.scene, context.evaluated_depsgraph_get()
    job = jobs.with_keyframes(jobs.current(texture, area, obj, scene, depsgraph, look), texture, scene, depsgraph)
    return jobs.on_surface(job, maps, texture, obj, scene, context.evaluated_depsgraph_get())


def _warn(operator: Any, warnings: list[str]) -> None:
    gpu_baking.report(operator)
    for warning in warnings:
        operator.report({"WARNING"}, warning)


class _BakeOperator(LongOperator):
    def plan(self: Any, context: Any, texture: Any, area: Area, maps: list[str], look: Look | None) -> Task[Any]:
        """Blender's data may be replaced before the work ends, so only the numbers that identify it are kept."""
        obj, self.job = _surface_object(context, area.domain), _job(context, texture, area, maps, look)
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
        _warn(self, job.warnings(list(result)))


def _as_one_image(area: Area) -> Area:
    """An image shows all tiles at once, and follows the scene from frame to frame."""
    return replace(area, tiles_x=1, tiles_y=1, frame_count=area.frame_count if area.flipbook else 1)


def _read_area(source: Any) -> Area:
    """Without the settings that the panel hides for this domain."""
    if source.domain != "PLANE":
        source.tiles_x = source.tiles_y = 1
    if source.domain == "VOLUME":
        source.flipbook = False
    return properties.read(Area, source)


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
        maps, area, look = settings.chosen_maps(self), _as_one_image(_read_area(self)), properties.read(Look, self)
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


def _is_nowhere(filepath: str) -> bool:
    return not filepath or (filepath.startswith("//") and not bpy.data.filepath)


class NOISELOOM_OT_export_maps(LongOperator):
    """Write the chosen maps of the active recipe as files"""

    bl_idname = "noiseloom.export_maps"
    bl_label = "Export Maps"
    bl_options = {"REGISTER"}
    __annotations__ = settings.EXPORT_ARGUMENTS
    has_asked = False  # for a path, whose folder the panel then keeps

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        has_recipe = context.scene.noiseloom_recipe
        return super().obstacle(context) if has_recipe else "There is no active recipe; add or import one"

    def export(self: Any, context: Any) -> Export:
        scene, texture = context.scene, context.scene.noiseloom_recipe
        settings.complete(self, scene, texture)
        maps, area = settings.chosen_maps(self), _read_area(self)
        obj, job = (
            _surface_object(context, area.domain),
            _job(context, texture, area, maps, properties.read(Look, self)),
        )
        path, backend = self.path((obj or texture).name), gpu_baking.backend(self.device)
        return Export(job, maps, path, properties.read(Output, self), backend=backend)

    def path(self: Any, name: str) -> Path:
        if _is_nowhere(self.filepath):
            raise ValueError("Choose a path for the maps, or save the blend file so that they can go beside it")
        path = Path(bpy.path.abspath(self.filepath))
        if path.is_dir() or self.filepath.endswith(("/", "\\")):
            return path / (safe_name(name) + settings.SUFFIXES[self.file_format])
        return path if path.suffix else path.with_suffix(settings.SUFFIXES[self.file_format])

    def draw(self, _context: Any) -> None:
        layout: Any = self.layout
        layout.prop(self, "overwrite")

    def invoke(self: Any, context: Any, event: Any) -> Any:
        settings.complete(self, context.scene, context.scene.noiseloom_recipe)
        if _is_nowhere(self.filepath):
            self.filepath, self.has_asked = safe_name(context.scene.noiseloom_recipe.name), True
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        try:
            existing = self.export(context).existing()
        except ValueError:
            existing = []  # running reports it
        if self.overwrite or not existing:
            return self.execute(context)
        self.overwrite = True  # nothing runs unless the user confirms
        question = f"Replace {existing[0].name}" + f" and {len(existing) - 1} more" * (len(existing) > 1) + "?"
        return context.window_manager.invoke_confirm(
            self, event, title=question, confirm_text="Replace", icon="WARNING", translate=False
        )

    def begin(self, context: Any) -> Task[Any]:
        bpy.utils.expose_bundled_modules()  # OpenImageIO, when Blender is a Python module
        export = self.export(context)
        if self.has_asked:
            context.scene.noiseloom_bake.filepath = f"{export.path.parent}{os.sep}"
        return Task(export.run(), export.pixels)

    def end(self: Any, context: Any, report: Report) -> None:
        self.report({"INFO"}, report.summary())
        _warn(self, report.warnings)


class NOISELOOM_OT_create_material(Operator):
    """Wire the baked maps into a new material for the active object"""

    bl_idname = "noiseloom.create_material"
    bl_label = "Create Material"

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        obj = context.active_object
        return (obj and materials.obstacle(obj)) or (None if current_images(context) else "Bake some maps first")

    def run(self, context: Any) -> None:
        obj = context.active_object
        material = materials.create(context.scene.noiseloom_recipe.name, current_images(context))
        if obj:
            materials.assign(obj, material)
            if obj.type == "MESH" and not obj.data.uv_layers:
                self.report({"WARNING"}, f"{obj.name} has no UV map; unwrap it to see the maps")
        else:
            material.use_fake_user = True
        self.report({"INFO"}, f"Created {material.name}")


def current_images(context: Any) -> dict[str, Any]:
    """The active recipe's images: the active object's own, if it has any or the domain is a mesh."""
    texture, obj = context.scene.noiseloom_recipe, context.active_object
    own, common = images.of(texture, obj) if obj else {}, images.of(texture, None)
    return (own or common) if context.scene.noiseloom_bake.domain == "SURFACE" else (common or own)


class NOISELOOM_OT_add_ramp(EditOperator):
    """Choose the color map's colors"""

    bl_idname = "noiseloom.add_ramp"
    bl_label = "Edit Colors"

    def run(self, context: Any) -> None:
        texture = context.scene.noiseloom_recipe
        texture.use_color_ramp = True
        fill_ramp(texture.color_ramp, ramps.DEFAULT)


class NOISELOOM_OT_show_image(Operator):
    """Show this image"""

    bl_idname = "noiseloom.show_image"
    bl_label = "Show Image"
    bl_options = {"INTERNAL"}

    name: bpy.props.StringProperty(name="Name", description="The image's name")

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.area and context.area.type == "IMAGE_EDITOR" else "This needs an Image Editor"

    def run(self, context: Any) -> None:
        context.space_data.image = bpy.data.images.get(self.name)


CLASSES = (
    NOISELOOM_OT_show_image,
    NOISELOOM_OT_bake,
    NOISELOOM_OT_bake_detail,
    NOISELOOM_OT_export_maps,
    NOISELOOM_OT_create_material,
    NOISELOOM_OT_add_ramp,
)
