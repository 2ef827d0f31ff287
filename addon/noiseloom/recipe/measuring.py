"""Sample a field all over, for the settings that depend on its statistics."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..backends import arrays
from ..compiler.settings import Program
from .placement import EVEN_STEPS


def spread_values(program: Program, count: int, extent: ArrayLike, backend: str | None = None) -> NDArray[np.float32]:
    """The values at points from 0 to the extent in x, y, z and time, which lie more evenly than random ones."""
    points = (np.arange(1, count + 1)[None, :, None] * EVEN_STEPS % 1 * extent).astype(np.float32)
    values = np.empty((1, count, 1), np.float32)
    arrays.evaluate(*program, [points], [values], backend)
    return values.ravel()
