"""Presets suit an object 2 units across. Any other size takes a scaled copy."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..parameters import Items, Record, Section
from ..recipe.layer import Layer, Warp
from ..recipe.masking import FALLOFFS
from ..recipe.model import Recipe
from ..recipe.modifiers import Mask, Shape

R = TypeVar("R", bound=Record)
Growth = float | tuple[float, ...]  # of a number, or of each of several
SIZE = 2.0


def growths(record: type[Record], kind: str, factor: float) -> Mapping[str, Growth]:
    """What each setting that holds a length, or the inverse of one, is multiplied by. Steps and masks have a `kind`."""
    ends = factor if kind in FALLOFFS else 1 / factor if kind == "slope" else 1
    table: dict[type[Record], Mapping[str, Growth]] = {
        Recipe: {"period": factor},
        # The frequency applies to the time too.
        Layer: {"frequency": 1 / factor, "offset": (factor, factor, factor, 1), "drift": factor, "evolve": factor},
        Warp: {"frequency": 1 / factor, "strength": factor},
        Shape: {"frequency": 1 / factor} if kind == "bands" else {},
        Mask: {"center": factor, "low": ends, "high": ends},
    }
    return table[record]


def scaled(record: R, factor: float) -> R:
    """A recipe, or a part of one, with the same values `factor` times as far from the origin, at the same times."""
    if factor == 1:
        return record
    now: dict[str, Any] = {key: getattr(record, key) for key in record.parameters()}
    if isinstance(record, Layer) and record.has_time and record.evolve is None:
        now["evolve"] = 1.0
    for key, parameter in record.parameters().items():
        if isinstance(parameter, Items):
            now[key] = tuple(scaled(item, factor) for item in now[key])
        elif isinstance(parameter, Section) and now[key]:
            now[key] = scaled(now[key], factor)
    for key, growth in growths(type(record), now.get("kind", ""), factor).items():
        if now[key] is not None:
            grown = np.multiply(now[key], growth).tolist()
            now[key] = tuple(grown) if isinstance(grown, list) else grown
    return replace(record, **now)
