"""Where the samples of an image lie."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MOST_PIXELS = 32768**2


def pixel_centres(
    shape: Sequence[int], origin: Sequence[float], size: Sequence[float], time: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each column's x as (1, width, 1), and each row's y, z and time as (height, 1, 3)."""
    counts, corner, extent = np.asarray(shape), np.asarray(origin), np.asarray(size)
    if counts.shape != (2,) or counts.dtype.kind not in "iu" or counts.min() < 1:
        raise ValueError(f"The shape must be (width, height), two whole numbers of at least 1, not {shape!r}")
    width, height = counts.tolist()
    if width * height > MOST_PIXELS:
        raise ValueError(f"A grid may have at most {MOST_PIXELS:,} pixels, not {width} x {height}")
    for name, numbers, shapes in (
        ("origin", corner, ((2,), (3,))),
        ("size", extent, ((2,),)),
        ("time", np.asarray(time), ((),)),
    ):
        if numbers.shape not in shapes or numbers.dtype.kind not in "fiu" or not np.isfinite(numbers).all():
            amount = " or ".join(str(s[0]) if s else "1" for s in shapes)
            raise ValueError(f"{name} must be {amount} finite numbers, not {numbers.tolist()!r}")
    x, y = (
        corner[axis] + (np.arange(count) + 0.5) / count * extent[axis] for axis, count in enumerate((width, height))
    )
    rows = np.empty((height, 1, 3), np.float32)
    rows[:, 0, 0], rows[:, 0, 1], rows[:, 0, 2] = y, corner[2] if len(corner) == 3 else 0, time
    return x.astype(np.float32).reshape(1, width, 1), rows
