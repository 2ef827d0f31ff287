"""A recipe as a datablock. It lives on a Texture, which can be shared, appended, linked and keyframed."""

import hashlib
from typing import Any

import bpy

from ... import presets
from ...imaging import ramps
from ...noise.catalog import FAMILIES
from ...parameters import Record, located
from ...recipe.layer import Layer, Warp
from ...recipe.model import VERSION, Recipe
from ...recipe.modifiers import Mask, Shape
from . import datablocks, evaluation, properties
from .node_writer import fill_ramp
from .properties import props
from .types import Context, Depsgraph, PropertyGroup, Scene, Texture, blend_data

_AS_MADE = "noiseloom_as_made"  # A recipe holds the checksum of its contents here until its first edit.


def is_recipe(_owner: object, texture: Texture) -> bool:
    return bool(texture.noiseloom.version)


def pointer(description: str) -> Any:
    return props.PointerProperty(
        type=bpy.types.Texture, name="Recipe", description=description, poll=is_recipe, update=properties.changed
    )


def create(recipe: Recipe, name: str) -> Texture:
    texture = blend_data().textures.new(name, "NONE")
    texture.noiseloom.version = VERSION
    properties.write(recipe, texture.noiseloom)
    return texture


def create_preset(name: str, scale: float = 1.0, seed: int = 0) -> Texture:
    """With the strength and the colors that its picture was drawn with."""
    recipe, look = presets.load(name, scale).reseeded(seed), presets.look(name)
    texture, (low, high) = create(recipe, recipe.name), recipe.bounds()
    texture.noiseloom.preset_scale = scale
    texture.noiseloom_look.strength, texture.use_color_ramp = look.strength * scale, True
    stops = ramps.parse(look.colors.split())
    fill_ramp(texture.color_ramp, [(min(max((2 * at - 1 - low) / (high - low), 0), 1), *color) for at, *color in stops])
    return texture


def _contents(texture: Texture) -> str:
    ramp = texture.color_ramp if texture.use_color_ramp else None
    stops = [(stop.position, *stop.color) for stop in ramp.elements] if ramp else []
    blending = ramp and (ramp.color_mode, ramp.interpolation, ramp.hue_interpolation)
    settings = list(map(properties.all_values, (texture.noiseloom, texture.noiseloom_look)))
    is_precious = bool(texture.animation_data or texture.asset_data)
    return hashlib.sha256(repr((texture.name, settings, stops, blending, is_precious)).encode()).hexdigest()


def mark_untouched(texture: Texture) -> None:
    """For a recipe that one click would make again, and that need not outlast its users."""
    texture[_AS_MADE] = _contents(texture)


def keep_if_edited(texture: Texture) -> None:
    """From its first edit on, a recipe stays in the file even when nothing uses it."""
    if _AS_MADE in texture and texture.is_editable and texture[_AS_MADE] != _contents(texture):
        del texture[_AS_MADE]
        texture.use_fake_user = True


def let_go(texture: Texture | None) -> None:
    """Call this after taking a user from a recipe. It stays in the file, unless one click would make it again."""
    if texture:
        keep_if_edited(texture)
        if _AS_MADE not in texture:
            datablocks.keep_if_unused(texture)


def discard_if_untouched(texture: Texture | None) -> None:
    """For a recipe whose place a preset has taken. Browsing must not fill the file with presets."""
    let_go(texture)
    if texture and texture.is_editable and _AS_MADE in texture and not datablocks.user_count(texture):
        blend_data().textures.remove(texture)


def activate(scene: Scene, texture: Texture) -> Texture:
    """Show a new recipe in the panel. It stays in the file when another one takes its place."""
    previous, scene.noiseloom_recipe, texture.use_fake_user = scene.noiseloom_recipe, texture, True
    let_go(previous)
    return texture


def active(scene: Scene) -> Texture:
    """The scene's recipe datablock. A first one is made from the default preset."""
    return scene.noiseloom_recipe or activate(scene, create_preset(presets.DEFAULT))


def read(texture: Texture, depsgraph: Depsgraph | None = None) -> Recipe:
    """With a depsgraph, at its frame."""
    settings = evaluation.at_frame(texture, depsgraph).noiseloom
    with located(texture.name):
        if settings.version > VERSION:
            Recipe.from_dict({"version": settings.version})
        return properties.read(Recipe, settings)


def time(texture: Texture, scene: Scene, depsgraph: Depsgraph | None = None) -> float:
    """The recipe's time. Frame 1 is 0 whatever the scene's range, so that a render farm may set that."""
    settings = evaluation.at_frame(texture, depsgraph).noiseloom
    seconds = (scene.frame_current_final - 1) * scene.render.fps_base / scene.render.fps
    return float(settings.time + seconds * settings.use_scene_time)


def _fit_dimensions(layer: PropertyGroup, _context: Context) -> None:
    allowed = FAMILIES[layer.family.lower()].dimensions
    if layer.dimensions not in allowed:
        layer.dimensions = min(allowed, key=lambda count: abs(count - layer.dimensions))


def _follow_name(layer: PropertyGroup, _context: Context) -> None:
    """Masks find a layer by its name."""
    layers, former = layer.id_data.noiseloom.layers, layer.get("former_name")
    layer["former_name"] = layer.name
    if former and former not in layers:
        for mask in (mask for other in layers for mask in other.masks if mask.layer == former):
            mask.layer = layer.name


_GROUPS: dict[type[Record], type] = {}
for _record in (Warp, Shape, Mask, Layer):
    _GROUPS[_record] = properties.group(f"Noiseloom{_record.__name__}", properties.annotations(_record, _GROUPS))
for _key, _update in (("family", _fit_dimensions), ("name", _follow_name)):
    _GROUPS[Layer].__annotations__[_key] = properties.annotations(Layer, _GROUPS, _update)[_key]

NoiseloomRecipe = properties.group(
    "NoiseloomRecipe",
    {
        **properties.annotations(Recipe, _GROUPS),
        "version": props.IntProperty(
            name="Version", description="The recipe format; 0 on a texture that is no recipe", options={"HIDDEN"}
        ),
        "preset_scale": props.FloatProperty(
            name="Preset Scale",
            description="How much larger than a preset it is; a preset that replaces it on an object grows alike",
            default=1,
            min=1e-9,
            options={"HIDDEN"},
        ),
        "active_layer": props.IntProperty(name="Layer", description="The layer being edited", min=0, options=set()),
        "time": props.FloatProperty(
            name="Time", description="The moment that is shown", precision=3, update=properties.changed
        ),
        "use_scene_time": props.BoolProperty(
            name="Play with Scene",
            description="Add the seconds since frame 1 to the time",
            default=True,
            update=properties.changed,
        ),
    },
)
CLASSES = (*_GROUPS.values(), NoiseloomRecipe)
PROPERTIES = (
    (bpy.types.Texture, "noiseloom", props.PointerProperty(type=NoiseloomRecipe)),
    (bpy.types.Scene, "noiseloom_recipe", pointer("The recipe that the panel edits and the operators use")),
)
