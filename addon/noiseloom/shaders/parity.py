"""Compare a target's values and gradients with the CPU's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..recipe.model import Recipe
from ..sampling import sample_gradient

Floats = NDArray[np.float32]
VALUE_TOLERANCE, GRADIENT_TOLERANCE = 1e-4, 1e-3
OUTLIER_SHARE = 1e-3  # where a root has infinite slope, it magnifies the last digit without limit
CELLS = 8  # of the coarsest layer, across the slice
# The slice is askew, so that it passes through every kind of place in a cell, and both sides of zero on each axis.
_ACROSS, _UP, _CENTER = (0.97, 0.11, 0.19), (-0.13, 0.95, 0.27), (0.0137, 0.0071, 0.0113)
_NUDGES = np.concatenate([np.eye(3, 4) * digits for digits in (1, -1, 4, -4)])


class Difference(NamedTuple):
    value: float
    gradient: float  # as a share of the slope there, or of a steep one if that is more
    shares: Floats  # of the tolerance, at each point

    @property
    def outliers(self) -> int:
        return int(np.count_nonzero(self.shares > 1))

    @property
    def agrees(self) -> bool:
        return self.outliers <= OUTLIER_SHARE * len(self.shares) and bool(np.isfinite(self.shares).all())


class Reference:
    """The CPU's results at some points (n, 4)."""

    def __init__(self, recipe: Recipe, points: Floats) -> None:
        self.recipe, self.points = recipe, points
        self.values, self.gradients = sample_gradient(recipe, points)
        self.size = max(float(np.abs(self.values).max()), 1.0)
        self.steep = float(np.quantile(np.abs(self.gradients[:, :3]).max(axis=1), 0.99)) or 1.0

    def compare(self, values: Floats, gradients: Floats) -> Difference:
        shares = self._shares((values, gradients), (self.values, self.gradients))
        # On a crease or a step, rounding decides the side, and the CPU's result on the other side is right too.
        for nudge in _NUDGES:
            doubted = np.flatnonzero(shares.max(axis=0) > 1)
            points = self.points[doubted]
            last_digit = np.spacing(np.abs(points[:, :3]).max(axis=1, keepdims=True))
            beside = sample_gradient(self.recipe, points + last_digit * nudge)
            others = self._shares((values[doubted], gradients[doubted]), beside)
            shares[:, doubted] = np.where(others.max(axis=0) <= 1, others, shares[:, doubted])
        value, gradient = shares.max(axis=1).tolist()
        return Difference(value * VALUE_TOLERANCE * self.size, gradient * GRADIENT_TOLERANCE, shares.max(axis=0))

    def _shares(self, found: tuple[Floats, Floats], expected: tuple[Floats, Floats]) -> Floats:
        """The errors in value and in gradient (2, n), over their tolerances."""
        slope = np.abs(expected[1][:, :3]).max(axis=1, initial=self.steep)
        value = np.abs(found[0] - expected[0]) / (VALUE_TOLERANCE * self.size)
        gradient = np.abs(found[1][:, :3] - expected[1][:, :3]).max(axis=1) / (GRADIENT_TOLERANCE * slope)
        shares: Floats = np.stack([value, gradient])
        return np.nan_to_num(shares, nan=np.inf, posinf=np.inf)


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
