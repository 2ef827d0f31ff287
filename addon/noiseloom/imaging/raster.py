"""Find the triangle that each pixel belongs to."""

import numpy as np
from numpy.typing import NDArray

from .domains import Indices, Reals
from .steps import Steps

Owners = NDArray[np.int32]  # an image of triangle numbers, which start at 1, with 0 for none
_BAND_PIXELS = 2**18
_BORDER = -1


def rasterize(corners: Reals, width: int, height: int, padding: int) -> Steps[tuple[Owners, float]]:
    """`corners` is (x and y, 3, triangles), with pixel centers at whole numbers.

    Also returns the share of the covered pixels that were drawn more than once. There the last triangle wins.
    """
    framed = np.zeros((height + 2, width + 2), np.int32)
    framed[[0, -1]] = framed[:, [0, -1]] = _BORDER
    flat, owners, drawn = framed.reshape(-1), framed[1:-1, 1:-1], 0
    first_rows, end_rows = (np.ceil(y).clip(0, height).astype(np.intp) for y in (corners[1].min(0), corners[1].max(0)))
    for bottom in range(0, height, step := max(_BAND_PIXELS // width, 1)):
        chosen = np.flatnonzero((first_rows < bottom + step) & (end_rows > bottom))
        first = np.maximum(first_rows[chosen], bottom)
        counts = np.minimum(end_rows[chosen], bottom + step) - first
        triangles, rows = chosen.repeat(counts), _runs(first, counts)
        left, right = (
            _span(_by_height(corners.take(chosen, axis=2)).repeat(counts, axis=2), rows).clip(0, width).astype(np.intp)
        )
        lengths = right - left
        flat[_runs((rows + 1) * (width + 2) + left + 1, lengths)] = (triangles + 1).astype(np.int32).repeat(lengths)
        drawn += int(lengths.sum())
        yield 0
    overlap = min(drawn / max(int(np.count_nonzero(owners)), 1) - 1, 1.0)
    _keep_specks(owners, corners.mean(axis=1))
    yield from _grow(flat, width + 2, padding)
    return owners, overlap


def _runs(starts: Indices, lengths: Indices) -> Indices:
    """All of range(start, start + length), one after the other."""
    numbers = (starts - (np.cumsum(lengths) - lengths)).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers


def _by_height(corners: Reals) -> Reals:
    for k in (0, 1, 0):
        pair = corners[:, k : k + 2]
        pair[...] = np.where(pair[1, 0] > pair[1, 1], pair[:, ::-1], pair)
    return corners


def _span(corners: Reals, rows: Indices) -> Reals:
    """The first column inside each triangle, and the first one past it. Corners are sorted by y."""

    def crossing(low: Reals, high: Reals) -> Reals:
        # Both triangles at an edge compute it from the same ends, so that no pixel falls between them.
        return np.asarray(low[0] + (rows - low[1]) * (high[0] - low[0]) / (high[1] - low[1]))

    low, middle, high = corners.swapaxes(0, 1)
    is_below = rows < middle[1]
    long, short = crossing(low, high), crossing(np.where(is_below, low, middle), np.where(is_below, middle, high))
    return np.ceil([np.minimum(long, short), np.maximum(long, short)])


def _keep_specks(owners: Owners, centers: Reals) -> None:
    """An island that slips between the pixel centers still gets the pixel under it."""
    x, y = np.rint(centers)
    inside = np.flatnonzero((x >= 0) & (y >= 0) & (x < owners.shape[1]) & (y < owners.shape[0]))
    rows, columns = y[inside].astype(np.intp), x[inside].astype(np.intp)
    free = owners[rows, columns] == 0
    owners[rows[free], columns[free]] = inside[free] + 1


def _grow(flat: Owners, stride: int, padding: int) -> Steps[None]:
    """Extend the islands by a ring of pixels at a time, touching only their rims."""
    offsets = (1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride)
    is_empty, is_near = flat == 0, np.zeros(len(flat), bool)
    for offset in (1, stride):
        is_near[offset:] |= is_empty[:-offset]
        is_near[:-offset] |= is_empty[offset:]
    rim = np.flatnonzero(is_near & (flat > 0))
    for _ in range(padding):
        reached = []
        for offset in offsets:
            sources = rim[flat[rim + offset] == 0]
            reached.append(sources + offset)
            flat[reached[-1]] = flat[sources]
        rim = np.concatenate(reached)
        yield 0
