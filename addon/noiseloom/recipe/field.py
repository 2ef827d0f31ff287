"""The traced function that a recipe stands for: (x, y, z, time) -> value."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..backends import arrays
from ..compiler import intervals
from ..compiler.ir import Value, Vector, constant
from ..compiler.language import clamp, define, dot, floor, mix, named, outline, sqrt, with_gradient
from ..compiler.settings import Binder, Program
from ..noise import shaping
from ..noise.blending import BLENDS, NARROWEST, smooth_step
from .layer import Layer
from .modifiers import SHAPE_KEYS, Mask, Shape
from .octaves import Place, layer_noise
from .placement import spread_points

if TYPE_CHECKING:
    from .model import Recipe

COVERAGE_SAMPLES = 2**16  # a standard error of 0.2% of the area
CURL_SEED_SHIFTS = (0, 0x2545F491, 0x6C078965)


@lru_cache(maxsize=64)
def program(recipe: Recipe, as_constants: bool = False, form: str = "", fading: bool = False) -> Program:
    """With `fading` there is a fifth argument, the spacing of the samples.

    `form` picks another basis with the same values, in the families that have one by that name.
    """
    bind = Binder(as_constants)
    function, *_ = define("stack", _Stack(recipe, bind, form).value, "The whole recipe.", at=Place.example(fading))
    return Program(function, bind.settings)


@lru_cache(maxsize=16)
def curl_program(recipe: Recipe, as_constants: bool = False, form: str = "", fading: bool = False) -> Program:
    """The curl of three differently seeded copies of the recipe: a flow with no sources and no sinks."""
    bind = Binder(as_constants)
    copies = [
        _Stack(recipe.reseeded(s), bind.scope(f"copy{k}") if k else bind, form) for k, s in enumerate(CURL_SEED_SHIFTS)
    ]

    def curl(at: Place) -> Vector:
        def slope(copy: _Stack) -> Vector:
            return with_gradient(
                lambda p: outline(f"{copy.bind.prefix}stack", copy.value, "The whole recipe.", at=at._replace(p=p)),
                at.p,
            )[1]

        a, b, c = map(slope, copies)
        return c[1] - b[2], a[2] - c[0], b[0] - a[1]

    return Program(define("stack_curl", curl, at=Place.example(fading))[0], bind.settings)


@lru_cache(maxsize=64)
def bounds(recipe: Recipe) -> tuple[float, float]:
    return intervals.bounds(program(recipe, as_constants=True).function)


@lru_cache(maxsize=64)
def _level_for(recipe: Recipe, coverage: float) -> float:
    """The value that this share of the area exceeds: of the tile if there is one, else of all space."""
    coarsest = min(layer.frequency for layer in recipe.layers)
    extent = np.array([length or 256 / max(coarsest, 1e-6) for length in recipe.period] + [recipe.loop])
    if all(recipe.period[:2]):
        extent[2] = recipe.period[2]
    values = np.empty((1, COVERAGE_SAMPLES, 1), np.float32)
    arrays.evaluate(*program(recipe), [spread_points(COVERAGE_SAMPLES, extent)], [values])
    return float(np.quantile(values, 1 - coverage))


class _Stack:
    def __init__(self, recipe: Recipe, bind: Binder, form: str) -> None:
        self.recipe, self.bind, self.form = recipe, bind, form

    def value(self, at: Place) -> Value:
        shown = [index for index, layer in enumerate(self.recipe.layers) if not layer.mute]
        result = self.blended(shown, at)
        for index, step in enumerate(self.recipe.shape):
            before = replace(self.recipe, shape=self.recipe.shape[:index]) if step.coverage is not None else None
            result = self.shaped(result, step, at.p, before, self.bind.scope(f"shape{index + 1}"))
        return result

    def blended(self, indices: list[int], at: Place) -> Value:
        result = constant(0.0)
        for position, index in enumerate(indices):
            layer, bind = self.recipe.layers[index], self.bind.scope(f"layer{index + 1}")
            weight = bind.number("factor", layer.factor)
            for number, mask in enumerate(layer.masks):
                measures = self.measures(mask, layer, result, indices[:position], at, bind.scope(f"mask{number + 1}"))
                weight *= _mask_weight(mask, measures, bind.scope(f"mask{number + 1}"))
            own, weight = self.layer(index, at), named("weight", weight)
            if layer.blend == "add" or position == 0:
                result += own * weight
            else:
                result = mix(
                    result,
                    BLENDS[layer.blend].combine(result, own, bind.number("blend_radius", layer.blend_radius)),
                    weight,
                )
            result = named("height", result)
        return result

    def layer(self, index: int, at: Place) -> Value:
        layer, bind = self.recipe.layers[index], self.bind.scope(f"layer{index + 1}")

        def body(at: Place) -> Value:
            result = layer_noise(layer, self.recipe.frame(layer), at, bind, self.form)
            for number, step in enumerate(layer.shape):
                before = None
                if step.coverage is not None:
                    alone = replace(layer, shape=layer.shape[:number], masks=(), mute=False, amplitude=1.0, factor=1.0)
                    before = replace(self.recipe, layers=(alone,), shape=())
                result = self.shaped(result, step, at.p, before, bind.scope(f"shape{number + 1}"))
            return result * bind.number("amplitude", layer.amplitude)

        return outline(bind.prefix.rstrip("_"), body, at=at)

    def shaped(self, x: Value, step: Shape, p: Vector, before: Recipe | None, bind: Binder) -> Value:
        """`before` is the recipe whose value is `x`, if the step has a coverage to measure."""
        numbers = {key: getattr(step, key) for key in SHAPE_KEYS[step.kind] if key not in ("pattern", "coverage")}
        if step.kind == "threshold" and before is not None:
            numbers["level"] = _level_for(before, step.coverage)
        elif step.kind == "terraces":
            numbers["softness"] = min(step.softness, 1.0)
        elif step.kind == "bands":
            numbers["frequency"] = step.band_frequency(self.recipe.period)
        args = [bind.number(key, number) for key, number in numbers.items()]
        if step.kind == "bands":
            frequency, distortion = args
            along = {**dict(zip("xyz", p, strict=True)), "rings": sqrt(dot(p[:2], p[:2]))}.get(
                step.pattern, constant(0.0)
            )
            return named("banded", shaping.wave(along * frequency + x * distortion))
        return named("shaped", _CURVES[step.kind](x, *args))

    def measures(self, mask: Mask, layer: Layer, below: Value, indices: list[int], at: Place, bind: Binder) -> Vector:
        """What the mask's ramp is applied to; an edge falloff has two."""
        if mask.kind == "height":
            return (below,)
        if mask.kind == "layer":
            return (self.layer(self.recipe.index_of(mask.layer), at),)
        p, axes = at.p, layer.space_axes
        if mask.kind == "slope":
            # Each slope mask inside another would add an order of derivatives.
            plain = [index for index in indices if all(m.kind != "slope" for m in self.recipe.layers[index].masks)]
            offset = with_gradient(lambda space: self.blended(plain, at._replace(p=space + p[axes:])), p[:axes])[1]
        else:
            offset = tuple(x - middle for x, middle in zip(p, bind.vector("center", mask.center), strict=True))
            lengths = bind.vector("period", self.recipe.period)
            offset = tuple(
                x - floor(x / length + 0.5) * length if tiles else x
                for x, length, tiles in zip(offset, lengths, self.recipe.period, strict=True)
            )[:axes]
        return tuple(map(abs, offset[:2])) if mask.kind == "edge" else (named("extent", sqrt(dot(offset, offset))),)


_CURVES = {
    "remap": lambda x, low, high, to_low, to_high: (x - low) * ((to_high - to_low) / (high - low)) + to_low,
    "clamp": clamp,
    "power": shaping.signed_power,
    "threshold": shaping.threshold,
    "terraces": shaping.terraces,
}


def _mask_weight(mask: Mask, measures: Vector, bind: Binder) -> Value:
    width = mask.high - mask.low
    low, rate = bind.vector("ramp", (mask.low, 1 / (width if abs(width) > NARROWEST else NARROWEST)))
    weight = constant(1.0)
    for measure in measures:
        t = (measure - low) * rate
        weight *= smooth_step(1.0 - t if mask.kind in ("edge", "radial") else t)
    return 1.0 - weight if mask.invert else weight
