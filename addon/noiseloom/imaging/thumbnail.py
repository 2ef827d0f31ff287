"""A small picture of a recipe above its histogram, for looking at while editing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..parameters import Choice, Flag, Number, Record, declare
from ..recipe.model import Recipe
from ..sampling import sample_grid

SIZE, HISTOGRAM_HEIGHT = 192, 36  # pixels; the whole is square
_ROWS = SIZE - HISTOGRAM_HEIGHT
_UNDER, _OVER, _BAR, _MARK = (0.25, 0.5, 1.0), (1.0, 0.3, 0.25), (0.75,) * 3, (1.0, 0.7, 0.2)
_SUN = np.array([-0.55, 0.55, 0.63])
_VIEWS = {
    "value": ("Value", "The values in gray; what a given bake range clips is blue and red"),
    "relief": ("Relief", "The values as a lit surface"),
    "threshold": ("Threshold", "White above a value, with the share of the area that this covers"),
    "seams": ("Tile Seams", "The corner where four tiles meet"),
}


@dataclass(frozen=True, kw_only=True)
class View(Record):
    view: str = declare(Choice("View", "What the thumbnail shows", "relief", _VIEWS))
    size: float = declare(
        Number(
            "Size", "Width of the area shown, unless the recipe has a period", 2.0, (1e-6, 1e9), (0.1, 1000), "length"
        )
    )
    solo: bool = declare(Flag("Solo", "Show only the active layer in the thumbnail; results keep all layers", False))


class Thumbnail(NamedTuple):
    pixels: NDArray[np.float32]  # RGBA, bottom row first
    bounds: tuple[float, float]  # the ends of the histogram
    seen: tuple[float, float]
    clipped: float  # shares of the area
    coverage: float


def thumbnail(
    recipe: Recipe, view: View, time: float, threshold: float, limits: tuple[float, float] | None
) -> Thumbnail:
    """`limits` are the values that a bake makes black and white, if they are narrower than the bounds."""
    width = recipe.period[0] or view.size
    height = recipe.period[1] or width
    origin = tuple(0 if period else -side / 2 for period, side in zip(recipe.period, (width, height), strict=False))
    values = sample_grid(recipe, (SIZE, SIZE), origin, (width, height), time=time)
    seen = float(values.min()), float(values.max())
    low, high = limits or seen
    if view.view == "threshold":
        gray = (values > threshold) * 1.0
    elif view.view == "relief":
        gray = _lit((values - seen[0]) / (seen[1] - seen[0] or 1))
    else:
        gray = np.clip((values - low) / (high - low or 1), 0, 1)
    colors = np.repeat(gray[..., None], 3, axis=2)
    is_under, is_over = values < min(low, high), values > max(low, high)
    if view.view == "value":
        colors[is_under], colors[is_over] = _UNDER, _OVER
    if view.view == "seams":
        colors = np.roll(colors, (SIZE // 2, SIZE // 2), axis=(0, 1))
        colors[SIZE // 2, :6] = colors[SIZE // 2, -6:] = colors[:24, SIZE // 2] = colors[-24:, SIZE // 2] = _MARK
    bounds = recipe.bounds()
    histogram = _histogram(values, bounds, limits, threshold if view.view == "threshold" else None)
    rgb = np.vstack([histogram, colors[HISTOGRAM_HEIGHT // 2 :][:_ROWS]])
    pixels = np.dstack([rgb, np.ones((SIZE, SIZE))]).astype(np.float32)
    return Thumbnail(pixels, bounds, seen, float((is_under | is_over).mean()), float((values > threshold).mean()))


def _lit(heights: NDArray[np.floating]) -> NDArray[np.floating]:
    """Differences of the pixels suit a picture this small: they do not sparkle."""
    rise_y, rise_x = np.gradient(heights * SIZE / 6)
    light = (_SUN[2] - _SUN[0] * rise_x - _SUN[1] * rise_y) / np.sqrt(1 + rise_x**2 + rise_y**2)
    return np.asarray((0.12 + 0.88 * np.maximum(light, 0)) * (0.65 + 0.35 * heights))


def _histogram(
    values: NDArray[np.float32], bounds: tuple[float, float], limits: tuple[float, float] | None, mark: float | None
) -> NDArray[np.floating]:
    margin = 0.0 if bounds[1] - bounds[0] > 1e-5 * max(map(abs, bounds)) else max(abs(bounds[0]), 1.0)  # a constant
    counts, edges = np.histogram(values.astype(float), SIZE, (bounds[0] - margin, bounds[1] + margin))
    bars = np.tile(_BAR, (SIZE, 1))
    if limits:
        bars[edges[1:] < min(limits)], bars[edges[:-1] > max(limits)] = _UNDER, _OVER
    # The root keeps rare values visible beside a flat sea.
    is_filled = np.arange(HISTOGRAM_HEIGHT)[:, None] < np.sqrt(counts / max(counts.max(), 1)) * (HISTOGRAM_HEIGHT - 3)
    strip = np.where(is_filled[..., None], bars, 0.12)
    if mark is not None:
        strip[:, np.clip(np.searchsorted(edges, mark), 0, SIZE - 1)] = _MARK
    return strip
