"""The settings of shaping steps and masks. Each kind reads the keys listed for it."""

import math
from dataclasses import dataclass
from typing import Any

from ..parameters import SIZES, Choice, Flag, Number, Numbers, RecipeError, Record, Text, declare

MOST_STEPS = 16
LARGEST_VALUE = 1e15  # of a stack; leaves room in float32 for the gradient of the finest octave

SHAPE_KEYS = {
    "remap": ("low", "high", "to_low", "to_high"),
    "clamp": ("low", "high"),
    "power": ("exponent",),
    "threshold": ("level", "coverage", "region", "softness"),
    "terraces": ("spacing", "softness"),
    "bands": ("pattern", "frequency", "distortion"),
}
MASK_KEYS = {
    "height": ("low", "high", "invert"),
    "slope": ("low", "high", "invert"),
    "layer": ("layer", "low", "high", "invert"),
    "edge": ("center", "low", "high", "invert"),
    "radial": ("center", "low", "high", "invert"),
}
_SHAPES = {
    "remap": ("Remap", "Stretch one range of values onto another"),
    "clamp": ("Clamp", "Flatten what lies outside a range"),
    "power": ("Power", "Raise to a power, keeping the sign"),
    "threshold": ("Threshold", "0 below a level and 1 above"),
    "terraces": ("Terraces", "Flat steps"),
    "bands": ("Bands", "Sine bands that the value bends, as in marble and wood"),
}
_PATTERNS = {
    "x": ("X", "Across x"),
    "y": ("Y", "Across y"),
    "z": ("Z", "Across z"),
    "rings": ("Rings", "Around the z axis, as in a log"),
    "contours": ("Contours", "Along the value's own contour lines"),
}
_MASKS = {
    "height": ("Height", "Where the layers below are high"),
    "slope": ("Slope", "Where the layers below are steep, leaving out those with a slope mask of their own"),
    "layer": ("Layer", "Where another layer is high"),
    "edge": ("Edge Falloff", "Inside a square around the center"),
    "radial": ("Radial Falloff", "Inside a circle or ball around the center"),
}
_REGIONS = {
    "plane": ("Plane", "In the plane z = 0, as images and flat terrain show it"),
    "volume": ("Volume", "Throughout space, as volumes and curved surfaces show it"),
}


@dataclass(frozen=True, kw_only=True)
class Shape(Record):
    kind: str = declare(Choice("Shape", "The curve", "remap", _SHAPES))
    low: float = declare(Number("Low", "Lower end of the range", -1.0, SIZES, (-2, 2)))
    high: float = declare(Number("High", "Upper end of the range", 1.0, SIZES, (-2, 2)))
    to_low: float = declare(Number("To Low", "What the lower end becomes", 0.0, SIZES, (-2, 2)))
    to_high: float = declare(Number("To High", "What the upper end becomes", 1.0, SIZES, (-2, 2)))
    exponent: float = declare(
        Number("Exponent", "Over 1 widens the plains; under 1 widens the plateaus", 2.0, (0.2, 8))
    )
    level: float = declare(
        Number("Level", "The value that becomes one half", 0.0, (-LARGEST_VALUE, LARGEST_VALUE), (-1, 1))
    )
    coverage: float | None = declare(
        Number("Coverage", "Share of the area that is white; sets the level", 0.5, (0, 1), unit="share", optional=True)
    )
    region: str = declare(Choice("Measured In", "Where the coverage is measured", "plane", _REGIONS))
    softness: float = declare(
        Number("Softness", "Width of the rise; for terraces, its share of a step", 0.2, (0, 1e6), (0, 1))
    )
    spacing: float = declare(Number("Spacing", "Height of each terrace", 0.2, (1e-4, 1e6), (0.01, 1)))
    pattern: str = declare(Choice("Pattern", "How the bands run before the value bends them", "x", _PATTERNS))
    frequency: float = declare(Number("Frequency", "Bands per unit of length", 4.0, (0, 1e6), (0, 32)))
    distortion: float = declare(Number("Distortion", "Bands per unit of value", 1.0, SIZES, (0, 8)))

    def check(self) -> None:
        if self.kind == "remap" and abs(self.high - self.low) < 1e-6:
            raise RecipeError(f"'low' and 'high' must differ for a remap; both are {self.low:g}")
        if self.kind == "clamp" and self.low > self.high:
            raise RecipeError(f"'low' ({self.low:g}) must not be above 'high' ({self.high:g}) for a clamp")

    @property
    def remap_rate(self) -> float:
        return (self.to_high - self.to_low) / (self.high - self.low)

    def band_frequency(self, period: tuple[float, ...]) -> float:
        """The nearest frequency whose bands close over the period."""
        if self.kind == "bands" and self.pattern == "rings" and any(period[:2]):
            raise RecipeError("bands with the 'pattern' rings cannot tile along x or y")
        length = dict(zip("xyz", period, strict=True)).get(self.pattern) if self.kind == "bands" else None
        return max(round(self.frequency * length), 1) / length if length and self.frequency else self.frequency

    def snapped(self, period: tuple[float, ...]) -> list[str]:
        frequency = self.band_frequency(period)
        is_same = math.isclose(frequency, self.frequency, rel_tol=1e-4)
        return [] if is_same else [f"band frequency is {frequency:.4g}, not {self.frequency:.4g}"]

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, **super().to_dict()}


@dataclass(frozen=True, kw_only=True)
class Mask(Record):
    kind: str = declare(Choice("Mask", "What decides where the layer applies", "height", _MASKS))
    layer: str = declare(Text("Layer", "The name of the layer to read", ""))
    center: tuple[float, ...] = declare(
        Numbers("Center", "Middle of the falloff", (0.0,) * 3, SIZES, (-10, 10), "length")
    )
    low: float = declare(
        Number("Low", "The height, slope or distance at which the mask starts to change", 0.0, SIZES, (-2, 2))
    )
    high: float = declare(
        Number("High", "The height, slope or distance at which it has changed fully", 1.0, SIZES, (-2, 2))
    )
    invert: bool = declare(Flag("Invert", "Apply the layer everywhere else", False))

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, **super().to_dict()}
