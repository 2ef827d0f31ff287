"""Materials for the Add menu's objects. They read the height and slope attributes, so they follow every edit."""

from typing import Any, NamedTuple

import bpy

from ..node_writer import NodeWriter, fill_ramp
from .node_groups import HEIGHT, SLOPE

Color = tuple[float, float, float]  # linear


class Look(NamedTuple):
    ground: tuple[tuple[float, Color], ...]  # from the lowest height (0) to the highest (1)
    cliff: Color
    cliff_slopes: tuple[float, float]  # radians, over which the ground gives way to bare rock


_SAND, _GRASS, _FOREST = (0.42, 0.34, 0.19), (0.09, 0.15, 0.03), (0.025, 0.06, 0.018)
_SCREE, _SNOW, _SEA = (0.2, 0.16, 0.115), (0.85, 0.87, 0.92), (0.008, 0.045, 0.11)
LAND = Look(
    ((0.0, _SAND), (0.04, _GRASS), (0.3, _FOREST), (0.55, _SCREE), (0.66, _SCREE), (0.74, _SNOW)),
    cliff=(0.12, 0.1, 0.085),
    cliff_slopes=(0.6, 1.0),
)
STONE = Look(
    ((0.0, (0.035, 0.03, 0.027)), (0.45, (0.15, 0.135, 0.115)), (1.0, (0.36, 0.33, 0.28))),
    cliff=(0.11, 0.085, 0.065),
    cliff_slopes=(0.35, 1.2),
)


def create(name: str, look: Look, heights: tuple[float, float], has_sea: bool) -> Any:
    material: Any = bpy.data.materials.new(name)
    nodes = NodeWriter.for_material(material)

    def between(value: Any, low: float, high: float, to: tuple[float, float] = (0, 1)) -> Any:
        return nodes.output("ShaderNodeMapRange", value, low, high, *to)

    def mix(share: Any, below: Any, color: Color) -> Any:
        return nodes.output("ShaderNodeMix", share, below, (*color, 1), data_type="RGBA")

    height, slope = (nodes.add("ShaderNodeAttribute", attribute_name=key).outputs[2] for key in (HEIGHT, SLOPE))
    ramp = nodes.add("ShaderNodeValToRGB", between(height, *heights))
    fill_ramp(ramp.color_ramp, [(position, *color) for position, color in look.ground])
    color, roughness = mix(between(slope, *look.cliff_slopes), ramp.outputs[0], look.cliff), 0.9
    if has_sea:
        is_sea = between(height, 0, 0.004 * heights[1], to=(1, 0))
        color, roughness = mix(is_sea, color, _SEA), between(is_sea, 0, 1, to=(0.9, 0.3))
    surface = nodes.add("ShaderNodeBsdfPrincipled", color)
    nodes.feed(surface.inputs["Roughness"], roughness)
    surface.inputs["Specular IOR Level"].default_value = 0.2
    nodes.add("ShaderNodeOutputMaterial", surface.outputs[0])
    nodes.arrange()
    material.diffuse_color = (*look.ground[-3][1], 1)
    return material
