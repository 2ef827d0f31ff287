"""Export the active recipe as a shader, or as Godot's noise resource."""

from typing import Any

import bpy

from ... import shaders
from ...files import safe_name
from ...recipe import godot
from ..data import properties, recipes
from ..data.properties import props
from ..data.types import Context, Event, Outcome, blend_data
from .recipe_operators import ExportOperator, RecipeOperator, chosen_path

_DESTINATIONS = {
    "file": ("File", "Save a file"),
    "text": ("Text", "Add a text block to this .blend file"),
    "clipboard": ("Clipboard", "Copy the code"),
}
_LOOKUPS = {
    "array": ("Arrays", "In the code"),
    "texture": ("Textures", "In PNG files beside the code"),
    "packed": ("Packed Textures", "In larger PNG files, which take fewer reads"),
}


def _options(**more: Any) -> dict[str, Any]:
    """The properties that the panel and the operator share."""
    return {
        "destination": props.EnumProperty(
            name="To", description="Where the code goes", items=properties.enum_items(_DESTINATIONS), **more
        ),
        "prefix": props.StringProperty(
            name="Prefix",
            description="Starts every name in the code. Recipes with different prefixes can share a shader",
            default="noiseloom",
            **more,
        ),
        "use_uniforms": props.BoolProperty(
            name="Settings as Uniforms",
            description="Make each layer's main settings uniforms, or in OSL sockets, instead of constants",
            **more,
        ),
        "use_curl": props.BoolProperty(name="Curl", description="Add the divergence-free vector output", **more),
        "lookup": props.EnumProperty(
            name="Tables",
            description="Where GLSL keeps the tables of Improved Perlin",
            items=properties.enum_items(_LOOKUPS),
            **more,
        ),
    }


OPTION_KEYS = tuple(_options())
NoiseloomExport = properties.group(
    "NoiseloomExport",
    {
        "language": props.EnumProperty(
            name="Language",
            description="What the code is for",
            items=properties.enum_items({key: language[:2] for key, language in shaders.LANGUAGES.items()}),
            options=set(),
        ),
        **_options(options=set()),
    },
)


class NOISELOOM_OT_export_shader(RecipeOperator):
    """Export the active recipe as shader code that gives the same values"""

    bl_idname = "noiseloom.export_shader"
    bl_label = "Export Shader"
    bl_options = {"UNDO"}

    __annotations__ = {
        "filepath": props.StringProperty(
            name="File Path",
            description="The file to write",
            subtype="FILE_PATH",
            options={"PATH_SUPPORTS_BLEND_RELATIVE"},
        ),
        "check_existing": props.BoolProperty(default=True, options={"HIDDEN"}),
        "language": props.StringProperty(
            name="Language",
            description=f"One of {', '.join(shaders.LANGUAGES)}; by default the file's ending decides",
            options={"HIDDEN", "SKIP_SAVE"},
        ),
        **_options(options={"HIDDEN", "SKIP_SAVE"}),
    }

    def invoke(self, context: Context, _event: Event) -> Outcome:
        if self.destination != "FILE":
            return self.execute(context)
        self.filepath = self.file_name(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def file_name(self, context: Context) -> str:
        suffix = shaders.LANGUAGES[shaders.language_of(self.language or "glsl")].suffix
        return safe_name(context.scene.noiseloom_recipe.name) + suffix

    def run(self, context: Context) -> None:
        recipe, lookup = recipes.read(context.scene.noiseloom_recipe), self.lookup.lower()
        options = {"prefix": self.prefix, "curl": self.use_curl, "lookup": lookup, "uniforms": self.use_uniforms}
        if self.destination == "FILE":
            paths = shaders.save_shader(recipe, chosen_path(self.filepath), self.language, **options)
            self.report({"INFO"}, f"Saved {', '.join(path.name for path in paths)}")
            return
        if lookup != "array":
            raise ValueError("Lookup textures are files; export to a file, or keep the tables in arrays")
        source = shaders.shader(recipe, self.language or "glsl", **options)
        if self.destination == "TEXT":
            text = blend_data().texts.new(self.file_name(context))
            text.from_string(source)
            self.report({"INFO"}, f"Added the text {text.name}; open it in the Text Editor")
        elif bpy.app.background:
            raise ValueError("Blender has no clipboard in the background")
        else:
            context.window_manager.clipboard = source
            self.report({"INFO"}, f"Copied {len(source.splitlines())} lines")


class NOISELOOM_OT_export_godot_noise(ExportOperator):
    """Save the active recipe as a FastNoiseLite resource, which gives the same values in Godot's scripts"""

    bl_idname = "noiseloom.export_godot_noise"
    bl_label = "Export Godot Noise"

    filename_ext = godot.SUFFIX
    filter_glob: props.StringProperty(default=f"*{godot.SUFFIX}", options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        try:
            if context.scene.noiseloom_recipe:
                godot.write(recipes.read(context.scene.noiseloom_recipe))
        except ValueError as error:
            return str(error)
        return super().obstacle(context)

    def run(self, context: Context) -> None:
        recipes.read(context.scene.noiseloom_recipe).save(
            bpy.path.ensure_ext(str(chosen_path(self.filepath)), godot.SUFFIX)
        )


CLASSES = (NoiseloomExport, NOISELOOM_OT_export_shader, NOISELOOM_OT_export_godot_noise)
PROPERTIES = ((bpy.types.Scene, "noiseloom_export", props.PointerProperty(type=NoiseloomExport)),)
