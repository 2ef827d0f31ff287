"""A shaping step, ready to be traced."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from ..compiler.ir import Value, Vector, constant
from ..compiler.language import clamp, dot, named, sqrt
from ..compiler.settings import Binder
from ..noise import shaping
from .modifiers import Shape

# (step, period) -> the arguments of its curve
_NUMBERS: dict[str, Callable[[Shape, tuple[float, ...]], tuple[float, ...]]] = {
    "remap": lambda step, _: (step.low, step.remap_rate, step.to_low),
    "clamp": lambda step, _: (step.low, step.high),
    "power": lambda step, _: (step.exponent,),
    "threshold": lambda step, _: (step.level, step.softness),
    "terraces": lambda step, _: (step.spacing, min(step.softness, 1.0)),
    "bands": lambda step, period: (step.band_frequency(period), step.distortion),
}
_CURVES: dict[str, Callable[..., Value]] = {
    "remap": lambda x, low, rate, to_low: (x - low) * rate + to_low,
    "clamp": clamp,
    "power": shaping.signed_power,
    "threshold": shaping.threshold,
    "terraces": shaping.terraces,
}


@dataclass(frozen=True)
class Curve:
    kind: str
    pattern: str  # of bands
    numbers: Vector

    @classmethod
    def of(cls, step: Shape, period: tuple[float, ...], bind: Binder) -> Self:
        """A coverage must already have been turned into a level."""
        numbers = _NUMBERS[step.kind](step, period)
        return cls(step.kind, step.pattern if step.kind == "bands" else "", bind.vector(step.kind, numbers))

    def apply(self, x: Value, p: Vector) -> Value:
        if self.kind != "bands":
            return named("shaped", _CURVES[self.kind](x, *self.numbers))
        frequency, distortion = self.numbers
        across = {**dict(zip("xyz", p, strict=True)), "rings": sqrt(dot(p[:2], p[:2])), "contours": constant(0.0)}
        return named("banded", shaping.wave(across[self.pattern] * frequency + x * distortion))
