"""A mesh's surface as a domain: each pixel lies where the UVs put it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiler.ir import Value, Vector
from ..compiler.language import clamp, dot, select
from ..compiler.vectors import cross, scaled
from ..geometry.mesh import Flags, chunks
from . import raster
from .domains import Cell, Domain, Floats, Indices, Reals, Samples, Tile, per_column, per_row
from .settings import Area
from .steps import Steps
from .texels import NEED_SLOPE, Axes, Site

UDIM_COLUMNS, UDIM_ROWS = 10, 100
MOST_LAYERS = 32  # of faces on top of each other, on average
KEPT_PIXELS = 2**26  # of the tiles whose triangles stay known
FLAT_AXES = (0, 0, 1, 1, 0, 0, 1)
REACH = 2.0  # triangles' widths by which the noise continues into the padding


class Triangles(NamedTuple):
    """Arrays of (triangles, 3 corners, ...)."""

    vertices: NDArray[np.integer]
    uvs: Floats
    positions: Floats
    axes: Floats  # the normal, MikkTSpace's tangent and its sign; may be empty if no map needs a slope


def udim(tile: Tile) -> int:
    return 1001 + tile[0] + UDIM_COLUMNS * tile[1]


def per_triangle(*parts: NDArray[Any], nowhere: Sequence[float] | float = 0.0) -> Floats:
    """A table with a row for each of the raster's numbers. `nowhere` fills the corners of number 0."""
    table = np.empty((len(parts[0]) + 1, *parts[0].shape[1:-1], sum(part.shape[-1] for part in parts)), np.float32)
    table[0] = nowhere
    np.concatenate(parts, axis=-1, out=table[1:])
    return table.reshape(len(table), -1)


class Unwrapped(Domain):
    def __init__(self, area: Area, triangles: Triangles) -> None:
        super().__init__(area)
        self.triangles = triangles
        if not (np.isfinite(triangles.uvs).all() and np.isfinite(triangles.positions).all()):
            raise ValueError("some of its UVs or positions are not finite")
        uvs = triangles.uvs.T.astype(np.float64, order="C")  # NumPy is many times faster along a long last axis
        self.pixels = uvs * np.reshape((area.width, area.height), (2, 1, 1)) - 0.5
        one, other = (self.pixels[:, k] - self.pixels[:, 0] for k in (1, 2))
        signed = one[0] * other[1] - one[1] * other[0]
        self.pixel_areas, self.tiles = abs(signed) / 2, _used_tiles(uvs, signed != 0)
        if self.pixel_areas.sum() > MOST_LAYERS * len(self.tiles) * area.width * area.height:
            raise ValueError("its faces lie on top of each other in the UV map; unwrap it first")
        inverse = np.array([other[1], -other[0], -one[1], one[0]]) / np.where(abs(signed) < 1e-12, np.inf, signed)
        self.mappings = per_triangle(self.pixels[:, 0].T, inverse.T)
        self._owners: dict[Tile, raster.Owners] = {}

    @cached_property
    def areas(self) -> Floats:
        return areas(self.triangles.positions)

    @cached_property
    def breadth(self) -> float:
        return float(np.sqrt(self.areas.sum())) or 1.0

    def spacings(self, areas: Floats) -> Floats:
        """A pixel's size at each corner. It is one number per vertex, so that octaves fade alike across a seam."""
        vertices = self.triangles.vertices.astype(np.intp)
        surface, pixels = (np.bincount(vertices.ravel(), sizes.repeat(3)) for sizes in (areas, self.pixel_areas))
        return np.asarray(np.sqrt(surface / np.maximum(pixels, 5e-7)) * self.area.fade, np.float32).take(vertices)

    @cached_property
    def places(self) -> Floats:
        return per_triangle(self.triangles.positions, self.spacings(self.areas)[..., None], nowhere=(0, 0, 0, -1))

    @cached_property
    def axes(self) -> Floats:
        return per_triangle(self.triangles.axes, nowhere=FLAT_AXES)

    def load(self, tile: Tile) -> Steps[None]:
        width, height = self.area.width, self.area.height
        if tile in self._owners:
            return
        if len(self._owners) * width * height >= KEPT_PIXELS:
            self._owners.clear()
        corners = self.pixels - np.reshape((tile[0] * width, tile[1] * height), (2, 1, 1))
        self._owners[tile], overlap = yield from raster.rasterize(corners, width, height, self.area.padding)
        if overlap > 0.01 and not self.warnings:
            self.warnings.append("UV islands overlap, and show the same noise where they do")

    def owners(self, cell: Cell, rows: Indices, columns: Indices) -> Indices:
        chosen = self._owners[cell.tile][rows]
        return (chosen if len(columns) == self.area.width else chosen[:, columns]).astype(np.intp, order="C")

    def coordinates(self, cell: Cell, rows: Indices, columns: Indices, owners: Indices) -> list[Floats]:
        """The inputs of `weights`."""
        x, y = columns + cell.tile[0] * self.area.width, rows + cell.tile[1] * self.area.height
        return [per_column(x), per_row(y), self.mappings.take(owners, axis=0)]

    def samples(self, cell: Cell, rows: Indices, columns: Indices, channels: Sequence[str]) -> Samples:
        owners = self.owners(cell, rows, columns)
        tables = [self.places] if NEED_SLOPE.isdisjoint(channels) else [self.places, self.axes]
        inputs = [*self.coordinates(cell, rows, columns, owners), per_row([cell.time])]
        return Samples(on_mesh, inputs + [table.take(owners, axis=0) for table in tables])


def areas(positions: Floats) -> Floats:
    a, b, c = positions.transpose(1, 2, 0)
    sides = np.subtract(b, a, order="C"), np.subtract(c, a, order="C")
    return np.asarray(np.linalg.norm(np.cross(*sides, axis=0), axis=0) / 2)


def _used_tiles(uvs: Reals, has_area: Flags) -> list[Tile]:
    if not has_area.any():
        raise ValueError("its UV map covers no area; unwrap it first")
    counts = np.zeros(UDIM_COLUMNS * UDIM_ROWS, np.intp)
    for part in chunks(len(has_area)):
        some = uvs[..., part].compress(has_area[part], axis=2)
        # Points a little way in from each corner, so that an island that ends on a tile's border stays out of the next.
        u, v = np.floor(some * 0.98 + some.mean(axis=1, keepdims=True) * 0.02)
        is_inside = (u >= 0) & (u < UDIM_COLUMNS) & (v >= 0) & (v < UDIM_ROWS)
        if not is_inside.any(axis=0).all():
            raise ValueError(
                f"some faces lie outside the UDIM tiles, which span u 0 to {UDIM_COLUMNS} and v 0 to {UDIM_ROWS}"
            )
        counts += np.bincount((u + v * UDIM_COLUMNS)[is_inside].astype(np.intp), minlength=len(counts))
    return [(number % UDIM_COLUMNS, number // UDIM_COLUMNS) for number in np.flatnonzero(counts).tolist()]


def weights(inputs: Sequence[Value], reach: float) -> Vector:
    """A pixel's barycentric coordinates, which go at most `reach` beyond its triangle."""
    x, y, corner_x, corner_y, *inverse = inputs
    one, other = (dot((x - corner_x, y - corner_y), row) for row in (inverse[:2], inverse[2:]))
    limited = [clamp(weight, -reach, 1.0 + reach) for weight in (1.0 - one - other, one, other)]
    return scaled(tuple(limited), 1.0 / (limited[0] + limited[1] + limited[2]))


def blend(corners: Sequence[Value], shares: Vector) -> Iterator[Value]:
    width = len(corners) // 3
    return (dot(corners[k::width], shares) for k in range(width))


def blended_axes(corners: Sequence[Value], shares: Vector) -> Axes:
    *parts, sign = blend(corners, shares)
    normal, tangent = tuple(parts[:3]), tuple(parts[3:])
    return Axes(tangent, scaled(cross(normal, tangent), sign), normal)


def on_mesh(inputs: Vector) -> Site:
    coordinates, time, places, axes = inputs[:8], inputs[8], inputs[9:21], inputs[21:]
    inside = weights(coordinates, 0.0)
    *p, _ = blend(places, weights(coordinates, REACH))
    *_, spacing = blend(places, inside)
    covered = select(spacing < 0.0, 0.0, 1.0)
    return Site(tuple(p), time, spacing, blended_axes(axes, inside) if axes else Axes(), covered=covered)
