"""The traced function that a recipe stands for: (x, y, z, time) -> value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..compiler import intervals
from ..compiler.ir import Function, Vector
from ..compiler.language import define, outline, with_gradient
from ..compiler.settings import Binder, Program
from .layer import Layer
from .measuring import spread_values
from .modifiers import Shape
from .octaves import Place
from .placement import FEWEST_CELLS_PER_UNIT
from .stack import Stack

if TYPE_CHECKING:
    from .model import Recipe

COVERAGE_SAMPLES = 2**16  # a standard error of 0.2% of the area
COVERAGE_CELLS = 256  # of the coarsest layer, along an axis that does not tile
CURL_SEED_SHIFTS = (0, 0x2545F491, 0x6C078965)


@lru_cache(maxsize=64)
def program(recipe: Recipe, as_constants: bool = False, form: str = "", fading: bool = False) -> Program:
    """With `fading` there is a fifth argument, the spacing of the samples.

    `form` picks another basis with the same values, in the families that have one by that name.
    """
    return bound_program(recipe, Binder(as_constants), form, fading)


def bound_program(recipe: Recipe, bind: Binder, form: str = "", fading: bool = False) -> Program:
    return Program(_traced(Stack.of(_with_levels(recipe), bind, form, fading), fading), bind.settings)


@lru_cache(maxsize=16)
def curl_program(recipe: Recipe, as_constants: bool = False, form: str = "", fading: bool = False) -> Program:
    """The curl of three differently seeded copies of the recipe: a flow with no sources and no sinks."""
    return bound_curl_program(recipe, Binder(as_constants), form, fading)


def bound_curl_program(recipe: Recipe, bind: Binder, form: str = "", fading: bool = False) -> Program:
    copies = tuple(
        Stack.of(_with_levels(recipe.reseeded(shift)), bind.scope(f"copy{k}") if k else bind, form, fading)
        for k, shift in enumerate(CURL_SEED_SHIFTS)
    )
    return Program(_traced_curl(copies, fading), bind.settings)


@lru_cache(maxsize=64)
def bounds(recipe: Recipe) -> tuple[float, float]:
    return intervals.bounds(*program(recipe))


@lru_cache(maxsize=64)
def _traced(stack: Stack, fading: bool) -> Function:
    return define("stack", stack.value, "The whole recipe.", at=Place.example(fading))[0]


@lru_cache(maxsize=16)
def _traced_curl(copies: tuple[Stack, ...], fading: bool) -> Function:
    def slope(at: Place, name: str, copy: Stack) -> Vector:
        return with_gradient(lambda p: outline(name, copy.value, "The whole recipe.", at=at._replace(p=p)), at.p)[1]

    def curl(at: Place) -> Vector:
        a, b, c = map(partial(slope, at), ("stack", "copy1_stack", "copy2_stack"), copies)
        return c[1] - b[2], a[2] - c[0], b[0] - a[1]

    return define("stack_curl", curl, at=Place.example(fading))[0]


def _with_levels(recipe: Recipe) -> Recipe:
    """The same noise, with each coverage replaced by the level that gives it."""
    if all(step.coverage is None for steps in (recipe.shape, *(x.shape for x in recipe.layers)) for step in steps):
        return recipe

    def alone(layer: Layer, steps: tuple[Shape, ...]) -> Recipe:
        bare = replace(layer, shape=steps, masks=(), mute=False, amplitude=1.0, factor=1.0)
        return replace(recipe, layers=(bare,), shape=())

    layers = list(recipe.layers)
    for index, layer in recipe.used_layers():
        layers[index] = replace(layer, shape=_levelled(layer.shape, partial(alone, layer)))
    stack = replace(recipe, layers=tuple(layers))
    return replace(stack, shape=_levelled(recipe.shape, lambda steps: replace(stack, shape=steps)))


def _levelled(steps: tuple[Shape, ...], shaped_by: Callable[[tuple[Shape, ...]], Recipe]) -> tuple[Shape, ...]:
    done: tuple[Shape, ...] = ()
    for step in steps:
        if step.kind == "threshold" and step.coverage is not None:
            level = float(np.quantile(_all_over(shaped_by(done), step.region), 1 - step.coverage))
            done += (replace(step, level=level, coverage=None),)
        else:
            done += (step,)
    return done


@lru_cache(maxsize=16)
def _all_over(recipe: Recipe, region: str) -> NDArray[np.float32]:
    """Values from the whole tile and loop if there are any, else from a wide stretch of space."""
    frequencies = np.reshape([np.multiply(layer.scale, layer.frequency) for _, layer in recipe.used_layers()], (-1, 3))
    coarsest = frequencies.min(axis=0, where=frequencies > FEWEST_CELLS_PER_UNIT, initial=np.inf)
    x, y, z = np.where(recipe.period, recipe.period, COVERAGE_CELLS / coarsest)
    return spread_values(program(recipe), COVERAGE_SAMPLES, (x, y, z if region == "volume" else 0, recipe.loop))
