"""Export the active recipe as a shader."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, StringProperty
from numpy.typing import NDArray

from ... import shaders
from ...files import replacing
from .. import recipes
from ..panel_parts import SidebarPanel
from ..recipe_operators import RecipeOperator, chosen_path


class NOISELOOM_OT_export_shader(RecipeOperator):
    """Save the active recipe as shader code that gives the same values"""

    bl_idname = "noiseloom.export_shader"
    bl_label = "Export Shader"
    bl_options = {"REGISTER"}

    filepath: StringProperty(name="File Path", description="The file to write", subtype="FILE_PATH")
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    language: StringProperty(name="Language", description="GLSL or OSL", default="GLSL", options={"HIDDEN"})
    prefix: StringProperty(name="Prefix", description="Starts every name in the shader", default="noiseloom")
    use_curl: BoolProperty(name="Curl", description="Add the divergence-free vector output")
    lookup: EnumProperty(
        name="Tables",
        description="Where GLSL keeps the tables of Improved Perlin",
        items=[
            ("ARRAY", "Arrays", "In the text"),
            ("TEXTURE", "Textures", "In PNG files beside the shader"),
            ("PACKED", "Packed Textures", "In larger PNG files that take fewer reads"),
        ],
    )

    def invoke(self, context: Any, _event: Any) -> set[Any]:
        suffix = shaders.LANGUAGES[self.language.lower()].suffix
        self.filepath = bpy.path.clean_name(context.scene.noiseloom_recipe.name) + suffix
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        recipe, path, lookup = recipes.read(context.scene.noiseloom_recipe), chosen_path(self), self.lookup.lower()
        source = shaders.shader(recipe, self.language, prefix=self.prefix, curl=self.use_curl, lookup=lookup)
        with ExitStack() as drafts:
            for name, texels in shaders.lookup_textures(recipe, lookup, prefix=self.prefix).items():
                _save_png(texels, drafts.enter_context(replacing(path.with_name(f"{name}.png"))))
            drafts.enter_context(replacing(path)).write_text(source, encoding="utf-8")


def _save_png(texels: NDArray[np.uint8], path: Path) -> None:
    height, width, channels = texels.shape
    pixels = np.ones((height, width, 4), np.float32)
    pixels[..., :channels] = texels[::-1] / 255
    path.touch()
    image: Any = bpy.data.images.new("Lookup", width, height, alpha=True, is_data=True)
    image.pixels.foreach_set(pixels.ravel())
    image.save(filepath=str(path))
    bpy.data.images.remove(image)


class NOISELOOM_PT_export(SidebarPanel):
    bl_label = "Export Shader"
    bl_order = 7

    def draw(self, _context: Any) -> None:
        row = self.body().row(align=True)
        for name, language in shaders.LANGUAGES.items():
            row.operator("noiseloom.export_shader", text=language.label).language = name


CLASSES = (NOISELOOM_OT_export_shader, NOISELOOM_PT_export)
