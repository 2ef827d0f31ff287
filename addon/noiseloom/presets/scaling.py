"""Presets suit an object 2 units across. Any other size takes a scaled copy."""

from dataclasses import replace

from ..recipe.layer import Layer
from ..recipe.masking import FALLOFFS
from ..recipe.model import Recipe
from ..recipe.modifiers import Mask, Shape

SIZE = 2.0


def scaled(recipe: Recipe, factor: float) -> Recipe:
    """The same values, `factor` times as far from the origin, at the same times."""
    if factor == 1:
        return recipe
    layers = tuple(scaled_layer(layer, factor) for layer in recipe.layers)
    shape = tuple(scaled_step(step, factor) for step in recipe.shape)
    return replace(recipe, period=_times(recipe.period, factor), layers=layers, shape=shape)


def _times(vector: tuple[float, ...], factor: float) -> tuple[float, ...]:
    return tuple(x * factor for x in vector)


def scaled_layer(layer: Layer, factor: float) -> Layer:
    warp, speed = layer.warp, 1.0 if layer.evolve is None else layer.evolve
    return replace(
        layer,
        frequency=layer.frequency / factor,
        offset=(*_times(layer.offset[:3], factor), layer.offset[3]),
        warp=warp and replace(warp, frequency=warp.frequency / factor, strength=warp.strength * factor),
        drift=_times(layer.drift, factor),
        evolve=speed * factor if layer.has_time else None,  # the frequency applies to the time too
        shape=tuple(scaled_step(step, factor) for step in layer.shape),
        masks=tuple(scaled_mask(mask, factor) for mask in layer.masks),
    )


def scaled_step(step: Shape, factor: float) -> Shape:
    return replace(step, frequency=step.frequency / factor) if step.kind == "bands" else step


def scaled_mask(mask: Mask, factor: float) -> Mask:
    growth = factor if mask.kind in FALLOFFS else 1 / factor if mask.kind == "slope" else 1
    return replace(mask, center=_times(mask.center, factor), low=mask.low * growth, high=mask.high * growth)
