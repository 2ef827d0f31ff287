"""How much of a recipe a mesh can carry."""

import numpy as np
from numpy.typing import NDArray

from ..backends import arrays
from ..compiler.language import define
from ..noise.fractals import presence
from ..recipe import placement
from ..recipe.model import Recipe
from .displacement import stretch
from .settings import Displacement
from .surface import Surface

_SAMPLES = 1000


def typical_spacing(surface: Surface, settings: Displacement, to_noise: NDArray[np.float64] | None) -> float:
    """The median length, in the recipe's space, under which octaves fade."""
    some = np.linspace(0, surface.vertex_count - 1, _SAMPLES).astype(int)
    spacing = {"mesh": surface.spacing[0, some], "fixed": settings.detail_size, "all": 0.0}[settings.detail]
    growth = np.linalg.norm(surface.uv.slopes[:, :, some], axis=1).max(axis=0) if surface.uv else stretch(to_noise)
    return float(np.median(np.multiply(spacing, growth)))


def octaves_carried(recipe: Recipe, spacing: float) -> tuple[float, float]:
    """How many octaves show at this spacing, and how many there are, in the layer that loses the most."""
    counts = []
    for _, layer in recipe.used_layers():
        fineness = placement.fineness(layer)
        shares = np.minimum(layer.octaves - np.arange(len(fineness)), 1)
        counts.append((float(shares @ _presence(fineness * spacing)), layer.octaves))
    return max(counts, key=lambda pair: (pair[1] - pair[0], pair[1]), default=(0.0, 0.0))


def _presence(cells_per_sample: NDArray[np.float64]) -> NDArray[np.float32]:
    given, shown = np.array([cells_per_sample] * 2, np.float32).reshape(2, 1, -1, 1)
    arrays.evaluate(define("presence", presence, cells=0.0)[0], {}, [given], [shown], backend="numpy")
    return np.ravel(shown)
