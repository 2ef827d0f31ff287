"""Where the bake's settings live, and how an operator's arguments override them.

The scene holds what to bake and where to write it. The recipe holds the look of its maps, which its images follow.
"""

from typing import Any

import bpy

from ...imaging.engines import ENGINES
from ...imaging.maps import MAPS
from ...imaging.settings import DEFAULT_SIZES, PACKED_KEYS, Area, Look, Output
from . import properties, recipes
from .properties import props
from .types import Context, Operator, PropertyGroup, Scene, Texture

SUFFIXES = {"PNG": ".png", "EXR": ".exr", "RAW": ".raw", "R16": ".r16"}
RECIPE_KEYS = tuple(f"{key}_recipe" for key in PACKED_KEYS)
_DEVICE = props.EnumProperty(
    name="Device",
    description="What computes the maps",
    items=properties.enum_items(
        {
            "auto": ("Auto", "Native code on the CPU if it is installed, else the GPU"),
            "cpu": ("CPU", "The same numbers as the command line"),
            "gpu": ("GPU", "Shaders, which differ from the CPU by rounding. Renders still use the CPU"),
        }
    ),
)


def _apply_engine(settings: PropertyGroup, context: Context) -> None:
    # With no engine, what one has set out of sight goes back.
    values: dict[str, Any] = {"sampling": Area().sampling, "green": Look().green}
    if engine := ENGINES.get(settings.engine.lower()):
        values = engine.settings(settings.width) | {
            "file_format": engine.suffixes[0][1:],
            "rows": "auto",
            "flipbook": False,
        }
    texture = context.scene.noiseloom_recipe
    for key, value in _as_properties(values).items():
        if owner := settings if hasattr(settings, key) else texture and texture.noiseloom_look:
            setattr(owner, key, value)


def _fit_size(settings: PropertyGroup, _context: Context) -> None:
    """Unless the user has chosen one."""
    if (settings.width, settings.height) in DEFAULT_SIZES.values():
        settings.width, settings.height = DEFAULT_SIZES[settings.domain.lower()]


def _as_properties(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value.upper() if isinstance(value, str) else value for key, value in values.items()}


def _recipe_pointer(key: str) -> Any:
    def show_height(look: PropertyGroup, _context: Context) -> None:
        if getattr(look, f"{key}_recipe"):
            setattr(look, key, "HEIGHT")

    pointer = recipes.pointer("Take this channel from another recipe")
    return pointer.function(**pointer.keywords | {"update": show_height})


_WHAT = properties.annotations(Area) | {
    "domain": properties.annotations(Area, update=_fit_size)["domain"],
    "device": _DEVICE,
    "maps": props.EnumProperty(
        name="Maps",
        description="The maps to bake",
        items=[(name.upper(), kind.label, kind.description, 1 << bit) for bit, (name, kind) in enumerate(MAPS.items())],
        default={"HEIGHT", "NORMAL"},
        options={"ENUM_FLAG"},
    ),
}
_WHERE = properties.annotations(Output) | {
    "engine": properties.annotations(Output, update=_apply_engine)["engine"],
    "filepath": props.StringProperty(
        name="Path",
        description="A folder, or the name that the files start with",
        default="//",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    ),
    "file_format": props.EnumProperty(
        name="Format",
        description="The format, unless the path has an ending",
        items=[
            ("PNG", "PNG", "8 or 16 bits per channel", 0),
            ("EXR", "OpenEXR", "32-bit floats, with raw heights by default", 1),
            ("RAW", "RAW", "Little-endian whole numbers with no header", 2),
            ("R16", "R16", "16-bit RAW, under the name that Unreal expects", 3),
        ],
    ),
}
_LOOK = properties.annotations(Look)


def _as_arguments(declared: dict[str, Any]) -> dict[str, Any]:
    """The same properties for an operator: not remembered, and not clamped, so that a bad number is refused."""
    made = {}
    for key, deferred in declared.items():
        keywords = {name: value for name, value in deferred.keywords.items() if name not in ("min", "max", "update")}
        made[key] = deferred.function(**keywords | {"options": keywords.get("options", set()) | {"SKIP_SAVE"}})
    return made


BAKE_ARGUMENTS = _as_arguments(_WHAT | _LOOK)
EXPORT_ARGUMENTS = _as_arguments(_WHAT | _LOOK | _WHERE)


def complete(operator: Operator, scene: Scene, texture: Texture | None) -> list[str]:
    """Give each argument that was left out the panel's value. Returns the keys of the look that were given."""
    keys = [key for key in EXPORT_ARGUMENTS if hasattr(operator.properties, key)]
    given = {key for key in keys if operator.properties.is_property_set(key)}
    implied: dict[str, Any] = {f"use_{key}": True for key in given if f"use_{key}" in keys}
    if given & {"low", "high"}:
        implied["range"] = "GIVEN"
    if "engine" in given and (engine := ENGINES.get(operator.engine.lower())):
        width = operator.width if "width" in given else scene.noiseloom_bake.width
        implied |= _as_properties(engine.settings(width) | {"file_format": engine.suffixes[0][1:]})
    for key in set(keys) - given:
        if owner := texture and texture.noiseloom_look if key in _LOOK else scene.noiseloom_bake:
            setattr(operator, key, implied.get(key, getattr(owner, key)))
        elif key in implied:
            setattr(operator, key, implied[key])
    return [key for key in _LOOK if key in given or key in implied]


def chosen_maps(source: PropertyGroup | Operator) -> list[str]:
    if not source.maps:
        raise ValueError("No map is chosen")
    return [name for name in MAPS if name.upper() in source.maps]


NoiseloomBake = properties.group("NoiseloomBake", _WHAT | _WHERE)
NoiseloomLook = properties.group(
    "NoiseloomLook", _LOOK | {f"{key}_recipe": _recipe_pointer(key) for key in PACKED_KEYS}
)
CLASSES = (NoiseloomBake, NoiseloomLook)
PROPERTIES = (
    (bpy.types.Scene, "noiseloom_bake", props.PointerProperty(type=NoiseloomBake)),
    (bpy.types.Texture, "noiseloom_look", props.PointerProperty(type=NoiseloomLook)),
)
