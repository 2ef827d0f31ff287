"""Curvature on a grid of pixels, at one gradient a pixel.

`Texel.convexity` takes a gradient at the end of each of a pixel's spokes. Moved to the nearest pixels, those ends
are shared by as many pixels as there are spokes. No edge in the map moves by more than half a pixel along an axis.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .domains import Box, Domain, Floats, Indices, Reals, Sphere
from .texels import SPOKES, spoke_angle

LEAST_RADIUS = 6  # in pixels; under it, half a pixel would show
MOST_GRADIENTS = 4  # per pixel, counting those in the margin around the image
MOST_KEPT = 20_000_000  # gradients that wait for a later band: enough for the largest file at the usual radius
_ANGLES = spoke_angle(np.arange(SPOKES))

# Takes rows and columns, and fills a plane for each channel.
Evaluate = Callable[[tuple[str, ...], Indices, Indices, list[Floats]], None]


class Ends(NamedTuple):
    """The pixels at the ends of the spokes of each row's first pixel: (rows, spokes, ...)."""

    rows: Indices
    columns: Indices
    places: Reals  # to the right of that pixel, and above it
    turns: Reals  # the matrices that take a gradient from an end's own axes to those two


class Rims:
    """For the bands of one cell, in either order."""

    def __init__(self, domain: Box | Sphere, radius: float) -> None:
        self.domain, self.radius = domain, radius
        self.kept: dict[int, Floats] = {}  # by row, twice side by side, so that a slice can wrap around
        width = domain.area.width
        margin = 0 if isinstance(domain, Sphere) else math.ceil(radius / domain.spacing(0))
        self.columns = np.r_[: width + margin, -margin:0]

    @classmethod
    def of(cls, domain: Domain, radius: float) -> "Rims | None":
        """None where sharing would show, or would not pay."""
        width, height = domain.area.width, domain.area.height
        if not isinstance(domain, Box | Sphere):
            return None
        across, up = (radius / domain.spacing(axis) for axis in (0, 1))
        columns = width + 2 * across
        pays = columns * (height + 2 * up) < MOST_GRADIENTS * width * height and columns * 2 * up < MOST_KEPT
        return cls(domain, radius) if pays and radius >= LEAST_RADIUS * domain.coarsest_spacing else None

    def laplacian(self, rows: Indices, evaluate: Evaluate) -> Floats:
        """As (rows, the cell's width, 1)."""
        domain, radius = self.domain, self.radius
        ends = _on_sphere(domain, rows, radius) if isinstance(domain, Sphere) else _on_plane(domain, rows, radius)
        self._keep(ends, evaluate)
        # The divergence of the linear field that fits the gradients best, which is exact wherever the ends lie.
        fit = np.linalg.pinv(ends.places - ends.places.mean(axis=1, keepdims=True))
        weights = np.einsum("ras,rsac->rsc", fit, ends.turns).astype(np.float32).reshape(len(rows), -1, 1)
        width, starts = domain.area.width, ends.columns % len(self.columns)
        result = np.empty((len(rows), width, 1), np.float32)
        for out, numbers, lefts, shares in zip(result, ends.rows.tolist(), starts.tolist(), weights, strict=True):
            terms = np.concatenate([self.kept[row][:, x : x + width] for row, x in zip(numbers, lefts, strict=True)])
            terms *= shares
            terms.sum(axis=0, out=out[:, 0])
        return result

    def _keep(self, ends: Ends, evaluate: Evaluate) -> None:
        span = range(ends.rows.min(), ends.rows.max() + 1)
        self.kept = {row: self.kept[row] for row in span if row in self.kept}
        missing, channels = [row for row in span if row not in self.kept], ("rim_x", "rim_y", "rim_z")
        planes = np.empty((ends.turns.shape[-1], len(missing), len(self.columns), 1), np.float32)
        if missing:
            evaluate(channels[: len(planes)], np.array(missing), self.columns, list(planes))
        self.kept.update(zip(missing, np.tile(planes[..., 0].swapaxes(0, 1), 2), strict=True))


def _on_plane(box: Box, rows: Indices, radius: float) -> Ends:
    pixel = box.spacing(0), box.spacing(1)
    steps = np.rint(radius * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) / pixel).astype(np.intp)
    steps = np.broadcast_to(steps, (len(rows), SPOKES, 2))
    return Ends(rows[:, None] + steps[..., 1], steps[..., 0], steps * pixel, np.eye(2)[None, None])


def _on_sphere(sphere: Sphere, rows: Indices, radius: float) -> Ends:
    def frames(rows: Indices, columns: Indices) -> Reals:
        """East, north and up, with the first column at a longitude of 0."""
        east, north = np.broadcast_arrays(columns * (math.tau / sphere.area.width), sphere.latitudes(rows))
        axes = np.array(sphere.axes(np.cos(east), np.sin(east), np.cos(north), np.sin(north)), float)
        return axes.transpose(2, 3, 0, 1)

    own, size = frames(rows[:, None], np.zeros(1, np.intp)), sphere.area.radius
    spokes = np.column_stack([radius * np.cos(_ANGLES), radius * np.sin(_ANGLES), np.full(SPOKES, size)])
    x, y, z = np.moveaxis(spokes @ own[:, 0], -1, 0)
    columns = np.rint(np.arctan2(y, x) * (sphere.area.width / math.tau)).astype(np.intp)
    heights = (np.arctan2(z, np.hypot(x, y)) / math.pi + 0.5) * sphere.area.height
    end_rows = heights.astype(np.intp).clip(0, sphere.area.height - 1)
    turns = own[..., :2, :] @ frames(end_rows, columns).swapaxes(-1, -2)
    return Ends(end_rows, columns, turns[..., 2] * size, turns)
