"""Presets suit an object 2 units across. Any other size takes a scaled copy."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..parameters import Items, Record, Section
from ..recipe.layer import Layer, Warp
from ..recipe.masking import FALLOFFS
from ..recipe.model import Recipe
from ..recipe.modifiers import Mask, Shape

R = TypeVar("R", bound=Record)
SIZE = 2.0


def _growths(record: Record, factor: float) -> dict[str, float | tuple[float, ...]]:
    """What each setting that holds a length, or the inverse of one, is multiplied by."""
    match record:
        case Recipe():
            return {"period": factor}
        case Layer():  # the frequency applies to the time too
            return {"frequency": 1 / factor, "offset": (factor, factor, factor, 1), "drift": factor, "evolve": factor}
        case Warp():
            return {"frequency": 1 / factor, "strength": factor}
        case Shape(kind="bands"):
            return {"frequency": 1 / factor}
        case Mask(kind=kind):
            ends = factor if kind in FALLOFFS else 1 / factor if kind == "slope" else 1
            return {"center": factor, "low": ends, "high": ends}
    return {}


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
    for key, growth in _growths(record, factor).items():
        if now[key] is not None:
            grown = np.multiply(now[key], growth).tolist()
            now[key] = tuple(grown) if isinstance(grown, list) else grown
    return replace(record, **now)


def changes(record: Record, factor: float, path: str) -> Iterator[tuple[str, Any, float | tuple[float, ...]]]:
    """For a scaled record at `path`: the path, the value and the growth of each setting that scaling changes."""
    for key, growth in _growths(record, factor).items():
        if (value := getattr(record, key)) is not None:
            yield f"{path}.{key}", value, growth
    for key, parameter in record.parameters().items():
        if isinstance(parameter, Items):
            for index, item in enumerate(getattr(record, key)):
                yield from changes(item, factor, f"{path}.{key}[{index}]")
        elif isinstance(parameter, Section) and (section := getattr(record, key)):
            yield from changes(section, factor, f"{path}.{key}")
