"""A mask, ready to be traced."""

from dataclasses import dataclass
from typing import Self

from ..compiler.ir import Value, Vector, constant
from ..compiler.language import dot, floor, named, sqrt
from ..compiler.settings import Binder
from ..noise.blending import NARROWEST, smooth_step
from .modifiers import Mask

FALLOFFS = ("edge", "radial")


@dataclass(frozen=True)
class Ramp:
    kind: str
    invert: bool
    source: int | None  # the position of the layer that it reads
    low: Value
    rate: Value
    center: Vector
    period: tuple[Value | None, ...]

    @classmethod
    def of(cls, mask: Mask, source: int | None, period: tuple[float, ...], bind: Binder) -> Self:
        width = mask.high - mask.low
        low, rate = bind.vector("ramp", (mask.low, 1 / (width if abs(width) > NARROWEST else NARROWEST)))
        if mask.kind not in FALLOFFS:
            return cls(mask.kind, mask.invert, source, low, rate, (), ())
        lengths = tuple(x if tiles else None for x, tiles in zip(bind.vector("period", period), period, strict=True))
        return cls(mask.kind, mask.invert, source, low, rate, bind.vector("center", mask.center), lengths)

    def distances(self, p: Vector) -> Vector:
        """From the falloff's center, or its nearest copy in a tiling. A square has one for x and one for y."""
        offset = (x - middle for x, middle in zip(p, self.center, strict=False))
        nearest = tuple(
            x if length is None else x - floor(x / length + 0.5) * length
            for x, length in zip(offset, self.period, strict=False)
        )
        return tuple(map(abs, nearest[:2])) if self.kind == "edge" else (named("radius", length_of(nearest)),)

    def weight(self, measures: Vector) -> Value:
        weight = constant(1.0)
        for measure in measures:
            t = (measure - self.low) * self.rate
            weight *= smooth_step(1.0 - t if self.kind in FALLOFFS else t)
        return 1.0 - weight if self.invert else weight


def length_of(vector: Vector) -> Value:
    return sqrt(dot(vector, vector))
