"""Materials for the Add menu's objects. They read the height and slope attributes, so they follow every edit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import presets
from ...imaging import ramps
from ...sampling import sample
from ..data import mesh_data, recipes
from ..data.attribute_names import HEIGHT, SLOPE
from ..data.datablocks import unshared_material
from ..data.node_writer import NodeWriter, fill_ramp
from ..data.types import Material, NodeSocket, Object, blend_data

Color = tuple[float, ...]  # Colors are linear.
_AS_MADE, _AS_SET = (
    "noiseloom_as_made",
    "noiseloom_as_set",
)  # These hold the colors and the ranges that a preset gave it.
_NAMES = ("Heights", "Ground", "Cliff Slopes", "Cliff", "Shore", "Roughness")  # A preset sets these nodes.
_SAMPLES = 2000


class Palette(NamedTuple):
    ground: ramps.Ramp  # It runs from the lowest height (0) to the highest (1).
    cliff: Color = (0, 0, 0)
    cliff_slopes: tuple[float, float] = (4, 5)  # Bare rock takes over between these radians; by default never.


_SAND, _GRASS, _FOREST = (0.42, 0.34, 0.19), (0.09, 0.15, 0.03), (0.025, 0.06, 0.018)
_SCREE, _SNOW, _SEA = (0.2, 0.16, 0.115), (0.85, 0.87, 0.92), (0.008, 0.045, 0.11)
_LAND = Palette(
    ((0.0, *_SAND), (0.04, *_GRASS), (0.3, *_FOREST), (0.55, *_SCREE), (0.66, *_SCREE), (0.74, *_SNOW)),
    cliff=(0.12, 0.1, 0.085),
    cliff_slopes=(0.6, 1.0),
)
_STONE = Palette(
    ((0.0, 0.035, 0.03, 0.027), (0.45, 0.15, 0.135, 0.115), (1.0, 0.36, 0.33, 0.28)),
    cliff=(0.11, 0.085, 0.065),
    cliff_slopes=(0.35, 1.2),
)
# These span the heights that the object has. Other presets take their picture's colors, over the values -1 to 1.
_PALETTES = {"mountains": _LAND, "planet": _LAND, "islands": _LAND, "rock": _STONE}


def create(obj: Object, preset: str) -> Material:
    """For an object that the preset displaces."""
    material = blend_data().materials.new(obj.name)
    nodes = NodeWriter.for_material(material)

    def named(name: str, kind: str, *inputs: object, **options: object) -> NodeSocket:
        return nodes.output(f"ShaderNode{kind}", *inputs, name=name, label=name, **options)

    height, slope = (nodes.add("ShaderNodeAttribute", attribute_name=key).outputs[2] for key in (HEIGHT, SLOPE))
    ground = named("Ground", "ValToRGB", named("Heights", "MapRange", height))
    land = named("Cliff", "Mix", named("Cliff Slopes", "MapRange", slope), ground, data_type="RGBA")
    is_sea = named("Shore", "MapRange", height)
    color = named("Sea", "Mix", is_sea, land, (*_SEA, 1), data_type="RGBA")
    roughness = named("Roughness", "MapRange", is_sea)
    surface = nodes.add("ShaderNodeBsdfPrincipled", color)
    nodes.feed(surface.inputs["Roughness"], roughness)
    surface.inputs["Specular IOR Level"].default_value = 0.2
    nodes.add("ShaderNodeOutputMaterial", surface.outputs[0])
    nodes.arrange()
    material.diffuse_color, material.roughness = (
        (0.55, 0.5, 0.43, 1),
        0.9,
    )  # A light color shows the relief in Solid view.
    _paint(material, obj, preset)
    return material


def follow_preset(obj: Object, preset: str) -> None:
    """Give our material another preset's colors, unless the user has changed anything that this would replace."""
    for slot in obj.material_slots:
        material = slot.material
        if material and _AS_MADE in material and _is_as_made(material):
            _paint(unshared_material(slot), obj, preset)


def _is_as_made(material: Material) -> bool:
    return bool(material[_AS_MADE] == _colors(material) and material.get(_AS_SET) in (None, _ranges(material)))


def _ranges(material: Material) -> str:
    nodes = [node for name in _NAMES if (node := material.node_tree.nodes[name]).type == "MAP_RANGE"]
    return repr({node.name: [node.inputs[index].default_value for index in range(1, 5)] for node in nodes})


def _colors(material: Material) -> str:
    nodes = material.node_tree.nodes
    if not all(name in nodes for name in _NAMES):
        return ""
    stops = [(stop.position, *stop.color) for stop in nodes["Ground"].color_ramp.elements]
    return repr((stops, nodes["Cliff"].inputs["B"].default_value[:]))


def _paint(material: Material, obj: Object, preset: str) -> None:
    nodes, settings, look = NodeWriter(material.node_tree), obj.noiseloom, presets.look(preset)
    heights, ground, cliff_slopes, cliff, shore, roughness = (nodes.tree.nodes[name] for name in _NAMES)
    palette, has_sea = _PALETTES.get(presets.known(preset)), settings.side == "OUTWARD"
    values = _values(obj) if palette else (-1, 1)
    low, high = ((value - settings.mid_level) * settings.strength for value in values)
    if has_sea:
        low, high = 0.0, max(high, 0.1 * settings.strength)
    palette = palette or Palette(ramps.parse(look.colors.split()))
    fill_ramp(ground.color_ramp, palette.ground)
    nodes.fill(heights, None, low, high)
    nodes.fill(cliff_slopes, None, *palette.cliff_slopes)
    nodes.fill(cliff, None, None, (*palette.cliff, 1))
    nodes.fill(shore, None, 0, 0.004 * high, float(has_sea), 0)
    nodes.fill(roughness, None, 0, 1, 0.9 - 0.7 * look.gloss, 0.3)
    material[_AS_MADE], material[_AS_SET] = _colors(material), _ranges(material)


def _values(obj: Object) -> NDArray[np.floating]:
    """Nearly the lowest and the highest on the mesh."""
    positions = mesh_data.read(obj.data, "position")
    some = positions[:: len(positions) // _SAMPLES + 1] if len(positions) else np.zeros((1, 3))
    return np.quantile(sample(recipes.read(obj.noiseloom.recipe), some, backend="numpy"), (0.01, 0.999))
