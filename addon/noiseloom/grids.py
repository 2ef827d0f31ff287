"""Where the samples of an image or a volume lie."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

LONGEST_SIDE = 32768
MOST_PIXELS = LONGEST_SIDE**2


def pixel_centres(
    shape: Sequence[int], origin: Sequence[float], size: Sequence[float], time: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each column's x as (1, width, 1), and each row's y, z and time as (rows of all slices, 1, 3)."""
    counts = np.asarray(shape)
    if counts.shape not in ((2,), (3,)) or counts.dtype.kind not in "iu" or counts.min() < 1:
        raise ValueError(f"The shape must be (width, height) or (width, height, depth), each at least 1, not {shape!r}")
    if math.prod(counts.tolist()) > MOST_PIXELS:
        raise ValueError(f"A grid may have at most {MOST_PIXELS:,} pixels, not {' x '.join(map(str, shape))}")
    for name, given, shapes in (
        ("origin", origin, ((2,), (3,))),
        ("size", size, (counts.shape,)),
        ("time", time, ((),)),
    ):
        numbers = np.asarray(given)
        if numbers.shape not in shapes or numbers.dtype.kind not in "fiu" or not np.isfinite(numbers).all():
            amount = " or ".join(str(s[0]) if s else "1" for s in shapes)
            raise ValueError(f"{name} must be {amount} finite numbers, not {numbers.tolist()!r}")
    # An image is one slice of no thickness.
    axes = zip((*origin, 0), (*shape, 1), (*size, 0), strict=False)
    x, y, z, *_ = (float(start) + (np.arange(count) + 0.5) / count * float(length) for start, count, length in axes)
    rows = np.empty((len(z), len(y), 3), np.float32)
    rows[..., 0], rows[..., 1], rows[..., 2] = y, z[:, None], time
    return x.astype(np.float32).reshape(1, -1, 1), rows.reshape(-1, 1, 3)
