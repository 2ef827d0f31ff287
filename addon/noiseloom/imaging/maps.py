"""The maps that can be baked, each a list of channels."""

from typing import NamedTuple


class Map(NamedTuple):
    label: str
    description: str
    channels: tuple[str, ...]


MAPS = {
    "height": Map("Height", "The recipe's value", ("height",)),
    "normal": Map("Normal", "Normals from the exact gradient", ("normal_x", "normal_y", "normal_z")),
    "color": Map("Color", "The height through a color ramp", ("color_r", "color_g", "color_b")),
    "roughness": Map("Roughness", "The height as a range of roughness", ("roughness",)),
    "slope": Map("Slope", "The angle, from black for level ground to white for a wall", ("slope",)),
    "curvature": Map("Curvature", "Bright on crests, dark in hollows and mid-gray where flat", ("curvature",)),
    "mask": Map("Mask", "White where the value is above a threshold", ("mask",)),
    "dissolve": Map("Dissolve", "The height with a flat histogram, so that it dissolves evenly", ("dissolve",)),
    "flow": Map("Flow", "A direction in red and green, with 0.5 at rest", ("flow_x", "flow_y", "black")),
    "packed": Map("Packed", "Any four channels, or four recipes, as RGBA", ()),
}

_RANGE = ("range", "low", "high")
_LOOK_KEYS: dict[str, tuple[str, ...]] = {
    "height": _RANGE,
    "normal": ("strength", "normal_space", "green"),
    "color": _RANGE,
    "roughness": (*_RANGE, "roughness_low", "roughness_high"),
    "slope": ("strength",),
    "curvature": ("strength", "curvature_radius", "curvature_scale"),
    "mask": ("threshold", "softness"),
    "flow": ("strength", "green", "flow", "flow_scale"),
    **dict.fromkeys(("value", "dissolve", "black", "white"), ()),
}


def look_keys(channel: str) -> tuple[str, ...]:
    """The settings of the look that a channel reads."""
    return _LOOK_KEYS[channel.partition("_")[0]]
