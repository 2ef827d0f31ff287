"""Ways to combine a layer with those below it, and the smooth step that masks are made of."""

from collections.abc import Callable
from typing import NamedTuple

from ..compiler.ir import Operand, Value
from ..compiler.language import clamp, function, maximum, minimum, named, within
from .cubic_grid import cubic

NARROWEST = 1e-6  # a width of zero is a hard edge, not a division by zero


@function
def smooth_step(t: Value) -> Value:
    """0 below 0, 1 above 1, and smooth between."""
    return within(minimum(cubic(clamp(t, 0.0, 1.0)), 1.0), 0.0, 1.0)


@function
def smooth_min(a: Value, b: Value, radius: Operand) -> Value:
    """The lesser value, with the crease rounded off where the two are within a radius."""
    width = named("width", maximum(radius, NARROWEST))
    overlap = named("overlap", within(maximum(1.0 - abs(a - b) * (1.0 / width), 0.0), 0.0, 1.0))
    return minimum(a, b) - overlap * overlap * (width * 0.25)


class Blend(NamedTuple):
    label: str
    description: str
    combine: Callable[[Value, Value, Value], Value]  # (below, layer, radius)


BLENDS = {
    "add": Blend("Add", "Add to the layers below", lambda a, b, _: a + b),
    "multiply": Blend("Multiply", "Scale the layers below", lambda a, b, _: a * b),
    "mix": Blend("Mix", "Replace the layers below, as far as factor and masks say", lambda _a, b, _: b),
    "min": Blend("Minimum", "Keep the lower", lambda a, b, _: minimum(a, b)),
    "max": Blend("Maximum", "Keep the higher", lambda a, b, _: maximum(a, b)),
    "smooth_min": Blend("Smooth Minimum", "Keep the lower, with no crease", smooth_min),
    "smooth_max": Blend("Smooth Maximum", "Keep the higher, with no crease", lambda a, b, r: -smooth_min(-a, -b, r)),
}
