"""Refuse a stack whose values could outgrow float32.

The sizes here are rough upper bounds that need no tracing, so that checking a recipe stays quick.
"""

from collections.abc import Iterable

import numpy as np

from ..noise.fractals import FRACTALS
from ..parameters import RecipeError
from . import placement
from .layer import Layer
from .modifiers import LARGEST_VALUE, Shape


def own_size(layer: Layer) -> float:
    """Of a layer's value, before it meets any other."""
    rule, size = FRACTALS[layer.fractal], max(map(abs, layer.limits))
    size = size + abs(layer.bias) * ("bias" in rule.options) if rule.is_linear else max(2 * size - 1, 1.0)
    if rule.compounds:
        weights = np.abs(placement.weights(layer))
        size *= float(np.prod(1 + size * weights[:-1] / weights.max()))
    return _checked(shaped_size(_checked(size, "octaves"), layer.shape) * abs(layer.amplitude), "amplitude")


def blended_size(below: float, own: float, layer: Layer) -> float:
    if layer.blend == "multiply" and below > 0:  # the first layer adds, whatever its blend
        return _checked(below * max(own, 1.0), "blend")
    return _checked(below + own + layer.blend_radius * layer.blend.startswith("smooth"), "blend")


def shaped_size(size: float, steps: Iterable[Shape]) -> float:
    for step in steps:
        if step.kind == "remap":
            size = max(abs((end - step.low) * step.remap_rate + step.to_low) for end in (-size, size))
        elif step.kind == "clamp":
            size = max(abs(min(max(end, step.low), step.high)) for end in (-size, size))
        else:
            size = {"power": size**step.exponent, "terraces": size + step.spacing}.get(step.kind, 1.0)
        _checked(size, "shape")
    return size


def _checked(size: float, key: str) -> float:
    if size > LARGEST_VALUE:
        raise RecipeError(f"'{key}' lets values reach {size:.0e}, over the limit of {LARGEST_VALUE:.0e}")
    return size
