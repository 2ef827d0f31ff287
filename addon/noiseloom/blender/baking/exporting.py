"""The operator that bakes into files."""

import os
from pathlib import Path
from typing import Any

import bpy

from ...files import safe_name
from ...imaging.export import Export, Report
from ...imaging.settings import Look, Output
from ...imaging.steps import Task
from .. import properties
from ..recipe_operators import RecipeOperator
from ..shading import gpu_baking
from . import requests, settings
from .progress import LongOperator


def _is_nowhere(filepath: str) -> bool:
    return not filepath or (filepath.startswith("//") and not bpy.data.filepath)


class NOISELOOM_OT_export_maps(LongOperator, RecipeOperator):
    """Write the chosen maps of the active recipe as files"""

    bl_idname = "noiseloom.export_maps"
    bl_label = "Export Maps"
    bl_options = {"REGISTER"}
    __annotations__ = settings.EXPORT_ARGUMENTS
    has_asked = False  # for a path, whose folder the panel then keeps

    def export(self: Any, context: Any) -> Export:
        scene, texture = context.scene, context.scene.noiseloom_recipe
        settings.complete(self, scene, texture)
        maps, area = settings.chosen_maps(self), requests.read_area(self)
        obj, job = (
            requests.surface_object(context, area.domain),
            requests.job(context, texture, area, maps, properties.read(Look, self)),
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
            self.filepath = safe_name(context.scene.noiseloom_recipe.name) + settings.SUFFIXES[self.file_format]
            self.has_asked = True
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
        requests.warn(self, report.warnings)


CLASSES = (NOISELOOM_OT_export_maps,)
