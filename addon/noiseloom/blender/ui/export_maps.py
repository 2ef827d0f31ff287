"""The operator that bakes into files."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from ...files import safe_name
from ...imaging.export import Export, Report
from ...imaging.settings import Look, Output
from ...imaging.steps import Task
from ..data import bake_settings, properties
from ..data.types import Context, Event, Outcome
from ..gpu import gpu_baking
from . import bake_requests
from .long_operator import LongOperator
from .panel_parts import layout_of
from .recipe_operators import RecipeOperator


def _is_nowhere(filepath: str) -> bool:
    return not filepath or (filepath.startswith("//") and not bpy.data.filepath)


class NOISELOOM_OT_export_maps(LongOperator, RecipeOperator):
    """Write the chosen maps of the active recipe as files"""

    bl_idname = "noiseloom.export_maps"
    bl_label = "Export Maps"
    bl_options = {"REGISTER"}
    __annotations__ = bake_settings.EXPORT_ARGUMENTS
    if TYPE_CHECKING:
        filepath: str
        overwrite: bool
    has_asked = False  # Once it has asked for a path, the panel keeps that folder.

    def export(self, context: Context) -> Export:
        scene, texture = context.scene, context.scene.noiseloom_recipe
        bake_settings.complete(self, scene, texture)
        maps, area = bake_settings.chosen_maps(self), bake_requests.read_area(self)
        obj, job = (
            bake_requests.surface_object(context, area.domain),
            bake_requests.job(context, texture, area, maps, properties.read(Look, self)),
        )
        path, backend = self.path((obj or texture).name), gpu_baking.backend(self.device)
        return Export(job, maps, path, properties.read(Output, self), backend=backend)

    def path(self, name: str) -> Path:
        if _is_nowhere(self.filepath):
            raise ValueError("Choose a path for the maps, or save the blend file so that they can go beside it")
        path = Path(bpy.path.abspath(self.filepath))
        if path.is_dir() or self.filepath.endswith(("/", "\\")):
            return path / (safe_name(name) + bake_settings.SUFFIXES[self.file_format])
        return path if path.suffix else path.with_suffix(bake_settings.SUFFIXES[self.file_format])

    def draw(self, _context: Context) -> None:
        layout = layout_of(self)
        layout.prop(self, "overwrite")

    def invoke(self, context: Context, event: Event) -> Outcome:
        bake_settings.complete(self, context.scene, context.scene.noiseloom_recipe)
        if _is_nowhere(self.filepath):
            self.filepath = safe_name(context.scene.noiseloom_recipe.name) + bake_settings.SUFFIXES[self.file_format]
            self.has_asked = True
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        try:
            existing = self.export(context).existing()
        except ValueError:
            existing = []  # Running the operator reports the error.
        if self.overwrite or not existing:
            return self.execute(context)
        self.overwrite = True  # Nothing runs unless the user confirms.
        question = f"Replace {existing[0].name}" + f" and {len(existing) - 1} more" * (len(existing) > 1) + "?"
        return context.window_manager.invoke_confirm(
            self, event, title=question, confirm_text="Replace", icon="WARNING", translate=False
        )

    def begin(self, context: Context) -> Task[Report]:
        bpy.utils.expose_bundled_modules()  # OpenImageIO, when Blender is a Python module
        export = self.export(context)
        if self.has_asked:
            context.scene.noiseloom_bake.filepath = f"{export.path.parent}{os.sep}"
        return Task(export.run(), export.pixels)

    def end(self, context: Context, report: Report) -> None:
        self.report({"INFO"}, report.summary())
        bake_requests.warn(self, report.warnings)


CLASSES = (NOISELOOM_OT_export_maps,)
