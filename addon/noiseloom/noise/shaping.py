"""Curves that reshape a value."""

import math

from ..compiler.ir import Value
from ..compiler.language import floor, function, maximum, named, power, sin, within
from .blending import NARROWEST, smooth_step


@function
def signed_power(x: Value, exponent: Value) -> Value:
    """A power that keeps the sign."""
    return power(x, exponent) - power(-x, exponent)  # a negative base counts as zero


@function
def threshold(x: Value, level: Value | float, softness: Value) -> Value:
    """0 below the level and 1 above, over a band as wide as the softness."""
    return smooth_step((x - level) / maximum(softness, NARROWEST) + 0.5)


@function
def terraces(x: Value, spacing: Value, softness: Value) -> Value:
    """Flat steps. The softness is the share of each that rises."""
    steps = named("steps", x / spacing)
    whole = named("whole", floor(steps))
    return (whole + threshold(steps - whole, 0.5, softness)) * spacing


@function
def wave(turns: Value) -> Value:
    """A sine with a period of 1. Whole turns go first, since GPUs are exact only near zero."""
    return within(sin((turns - floor(turns + 0.5)) * math.tau), -1.00001, 1.00001)
