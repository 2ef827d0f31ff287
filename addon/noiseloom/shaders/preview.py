"""How the viewport shades a point of a surface, in the traced language."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..compiler.ir import Function, Value, Vector
from ..compiler.language import clamp, define, dot, maximum, power, select, with_gradient
from ..compiler.settings import Binder, Program
from ..compiler.tracing import call
from ..compiler.vectors import scaled, unit
from ..recipe import field
from ..recipe.model import Recipe
from .normals import tilted
from .source import shown_range

LIGHT = (-0.48, 0.6, 0.64)  # toward it, in view space: from the upper left, as on a relief map
AMBIENT = 0.02
DISPLAY_GAMMA = 2.2


class Look(NamedTuple):
    mode: str  # "value", "threshold" or "relief"
    time: float
    threshold: float
    strength: float


def program(recipe: Recipe, look: Look, normal_matrix: ArrayLike) -> Program:
    """(position, normal, pixel size) -> linear brightness. Only the mode and the recipe's structure are code."""
    noise, settings = field.program(recipe, fading=True)
    bind = Binder(as_constants=False, prefix="preview_", settings=dict(settings))
    dials = bind.vector("dials", look[1:])
    rows = tuple(bind.vector(f"normal{axis}", row) for axis, row in enumerate(np.asarray(normal_matrix)))
    return Program(_traced(noise, look.mode, dials, bind.vector("range", shown_range(recipe)), rows), bind.settings)


@lru_cache(maxsize=16)
def _traced(noise: Function, mode: str, dials: Vector, extent: Vector, to_view: tuple[Vector, ...]) -> Function:
    (time, threshold, strength), (low, high) = dials, extent

    def brightness(p: Vector, up: Vector, spacing: Value) -> Value:
        def value(p: Vector) -> Value:
            return call(noise, (*p, time, spacing))[0]

        if mode == "value":  # the display undoes the power, and so shows the grays of a baked height map
            return power(clamp((value(p) - low) / (high - low), 0.0, 1.0), DISPLAY_GAMMA)
        if mode == "threshold":
            return select(value(p) > threshold, 1.0, 0.0)
        normal = tilted(unit(up), scaled(with_gradient(value, p)[1], strength))
        lit = maximum(dot(unit(tuple(dot(row, normal) for row in to_view)), LIGHT), 0.0)
        return AMBIENT + (1 - AMBIENT) * lit * lit

    return define("brightness", brightness, p=(0.0,) * 3, up=(0.0,) * 3, spacing=0.0)[0]
