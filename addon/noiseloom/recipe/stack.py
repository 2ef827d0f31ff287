"""A recipe, ready to be traced.

Making a `Stack` hands every number to a binder and keeps only what decides the code. Recipes that differ in
numbers alone therefore give equal stacks, and are traced once.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from ..compiler.ir import Value, Vector, constant
from ..compiler.language import mix, named, outline, with_gradient
from ..compiler.settings import Binder
from ..noise.blending import BLENDS
from .curves import Curve
from .masking import Ramp, length_of
from .modifiers import Shape
from .octaves import Pattern, Place

if TYPE_CHECKING:
    from .model import Recipe


def _curves(steps: tuple[Shape, ...], period: tuple[float, ...], bind: Binder) -> tuple[Curve, ...]:
    return tuple(Curve.of(step, period, bind.scope(f"shape{k + 1}")) for k, step in enumerate(steps))


def _shaped(value: Value, curves: tuple[Curve, ...], p: Vector) -> Value:
    for curve in curves:
        value = curve.apply(value, p)
    return value


@dataclass(frozen=True)
class _Source:
    """A layer's own value, before it meets any other."""

    name: str
    pattern: Pattern
    curves: tuple[Curve, ...]
    amplitude: Value

    def value(self, at: Place) -> Value:
        return outline(self.name, lambda at: _shaped(self.pattern.value(at), self.curves, at.p) * self.amplitude, at=at)


@dataclass(frozen=True)
class _Join:
    """How a layer joins those below it."""

    source: int
    space_axes: int
    blend: str
    factor: Value
    radius: Value
    masks: tuple[Ramp, ...]


@dataclass(frozen=True)
class Stack:
    sources: tuple[_Source | None, ...]  # by the layer's position; None if nothing reads it
    joins: tuple[_Join, ...]
    curves: tuple[Curve, ...]

    @classmethod
    def of(cls, recipe: Recipe, bind: Binder, form: str, fading: bool) -> Self:
        sources: list[_Source | None] = [None] * len(recipe.layers)
        joins = []
        for index, layer in recipe.used_layers():
            own = bind.scope(f"layer{index + 1}")
            sources[index] = _Source(
                own.prefix.rstrip("_"),
                Pattern.of(layer, recipe.frame(layer), own, form, fading),
                _curves(layer.shape, recipe.period, own),
                own.number("amplitude", layer.amplitude),
            )
            if not layer.mute:
                read = [recipe.index_of(mask.layer) if mask.kind == "layer" else None for mask in layer.masks]
                masks = tuple(
                    Ramp.of(mask, read[k], recipe.period, own.scope(f"mask{k + 1}"))
                    for k, mask in enumerate(layer.masks)
                )
                factor, radius = own.vector("blend", (layer.factor, layer.blend_radius))
                joins.append(_Join(index, layer.space_axes, layer.blend, factor, radius, masks))
        return cls(tuple(sources), tuple(joins), _curves(recipe.shape, recipe.period, bind))

    def value(self, at: Place) -> Value:
        return _shaped(self._blended(self.joins, at), self.curves, at.p)

    def _layer(self, index: int, at: Place) -> Value:
        source = self.sources[index]
        assert source is not None
        return source.value(at)

    def _blended(self, joins: tuple[_Join, ...], at: Place) -> Value:
        height = constant(0.0)
        for position, join in enumerate(joins):
            weight = join.factor
            for mask in join.masks:
                if mask.kind == "slope":
                    height, steepness = self._with_steepness(height, joins[:position], join.space_axes, at)
                    weight *= mask.weight((steepness,))
                else:
                    weight *= mask.weight(self._measures(mask, join.space_axes, height, at))
            own, weight = self._layer(join.source, at), named("weight", weight)
            if join.blend == "add" or position == 0:
                height = named("height", height + own * weight)
            else:
                height = named("height", mix(height, BLENDS[join.blend].combine(height, own, join.radius), weight))
        return height

    def _measures(self, mask: Ramp, axes: int, height: Value, at: Place) -> Vector:
        """What the mask's ramp is applied to."""
        if mask.source is not None:
            return (self._layer(mask.source, at),)
        return (height,) if mask.kind == "height" else mask.distances(at.p[:axes])

    def _with_steepness(self, height: Value, below: tuple[_Join, ...], axes: int, at: Place) -> tuple[Value, Value]:
        """The height comes with the slope where it can, which spares evaluating the layers below twice."""
        # Each slope mask inside another would add an order of derivatives.
        plain = tuple(join for join in below if all(other.kind != "slope" for other in join.masks))
        level, slope = with_gradient(lambda p: self._blended(plain, at._replace(p=p + at.p[axes:])), at.p[:axes])
        return level if plain == below else height, named("steepness", length_of(slope))
