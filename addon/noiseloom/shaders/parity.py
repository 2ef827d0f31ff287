"""Compare a target's values and gradients with the CPU's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..recipe.model import Recipe
from ..sampling import sample_gradient

Floats = NDArray[np.float32]
VALUE_TOLERANCE, GRADIENT_TOLERANCE = 1e-4, 1e-3
CELLS = 8  # of the coarsest layer, across the slice
# The slice is askew, so that it passes through every kind of place in a cell, and both sides of zero on each axis.
_ACROSS, _UP, _CENTER = (0.97, 0.11, 0.19), (-0.13, 0.95, 0.27), (0.0137, 0.0071, 0.0113)


class Difference(NamedTuple):
    value: float
    gradient: float  # as a share of the steepest slope
    shares: Floats  # of the tolerance, at each point

    @property
    def agrees(self) -> bool:
        return bool(self.shares.max() <= 1)


class Reference:
    """The CPU's results at some points (n, 4)."""

    def __init__(self, recipe: Recipe, points: Floats) -> None:
        self.points = points
        self.values, gradients = sample_gradient(recipe, points)
        self.gradients = gradients[:, :3]
        self.size = max(float(np.abs(self.values).max()), 1.0)
        self.steepest = float(np.abs(self.gradients).max()) or 1.0
        # On a crease or a step, rounding decides the side, and both sides are right.
        self.is_smooth = np.ones(len(points), bool)
        nudge = np.spacing(np.abs(points[:, :3]).max(axis=1, keepdims=True)) * np.array([4, 3, 2, 0], np.float32)
        for moved in (points - nudge, points + nudge):
            self.is_smooth &= self._shares(*sample_gradient(recipe, moved)).max(axis=0) < 10

    def _shares(self, values: Floats, gradients: Floats) -> Floats:
        value = np.abs(values - self.values) / (VALUE_TOLERANCE * self.size)
        gradient = np.abs(gradients[:, :3] - self.gradients).max(axis=1) / (GRADIENT_TOLERANCE * self.steepest)
        shares: Floats = np.stack([value, gradient])
        return np.nan_to_num(shares, nan=np.inf, posinf=np.inf)

    def compare(self, values: Floats, gradients: Floats) -> Difference:
        shares = np.where(self.is_smooth, self._shares(values, gradients), np.float32(0))
        value, gradient = shares.max(axis=1).tolist()
        return Difference(value * VALUE_TOLERANCE * self.size, gradient * GRADIENT_TOLERANCE, shares.max(axis=0))


def slice_points(recipe: Recipe, side: int, time: float) -> Floats:
    """(side², 4) points, row by row."""
    coarsest = min((layer.frequency for _, layer in recipe.used_layers() if layer.frequency), default=1.0)
    steps = np.linspace(-0.5, 0.5, side)
    space = (steps[None, :, None] * _ACROSS + steps[:, None, None] * _UP + _CENTER) * CELLS / max(coarsest, 1e-6)
    return np.column_stack([space.reshape(-1, 3), np.full(side * side, time)]).astype(np.float32)


def picture(differences: list[Difference], side: int) -> Floats:
    """RGBA panels side by side: black where equal, white at the tolerance, and red beyond it."""
    gap = np.full((side, 2, 3), 0.5, np.float32)
    panels = []
    for difference in differences:
        shares = difference.shares.reshape(side, side, 1)
        # The root lifts rounding noise into view.
        panels += [gap, np.where(shares <= 1, np.sqrt(shares), np.array([1, 0, 0], np.float32))]
    return np.pad(np.hstack(panels[1:]), ((0, 0), (0, 0), (0, 1)), constant_values=1)
