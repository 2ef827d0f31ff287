"""Where the pixels of a plane, a volume and a sphere lie."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..compiler.ir import Vector
from .settings import Area
from .steps import Steps
from .texels import Axes, Site

Floats = NDArray[np.float32]
Reals = NDArray[np.float64]
Indices = NDArray[np.intp]
Tile = tuple[int, int]  # from the left and from the bottom


class Cell(NamedTuple):
    """One rectangle of pixels: a whole image, a frame of a flipbook or a slice of an atlas."""

    tile: Tile
    slice: int
    frame: int
    time: float


class Samples(NamedTuple):
    locate: Callable[[Vector], Site]  # traced, on the inputs side by side
    inputs: list[Floats]


class Domain:
    def __init__(self, area: Area) -> None:
        self.area = area
        self.tiles: list[Tile] = [(x, y) for y in range(area.tiles_y) for x in range(area.tiles_x)]
        self.warnings: list[str] = []

    @property
    def breadth(self) -> float:
        """The side of a square with the domain's area."""
        raise NotImplementedError

    def load(self, tile: Tile) -> Steps[None]:
        """Get ready to sample a tile."""
        yield from ()

    def samples(self, cell: Cell, rows: Indices, columns: Indices, channels: Sequence[str]) -> Samples:
        """The pixels in these rows, which count from the bottom, and columns."""
        raise NotImplementedError

    def check_precision(self, axes: Iterable[tuple[float, float]]) -> None:
        """Each axis is given as its farthest coordinate and its step from pixel to pixel."""
        if any(np.spacing(np.float32(abs(farthest))) > step for farthest, step in axes):
            self.warnings.append(
                "The area is too far out for such small pixels, and shows blocks; offset the layers, not the origin"
            )


def per_column(*parts: ArrayLike) -> Floats:
    """The first part has a number for each column. The others may have one for all."""
    result = np.empty((1, np.size(parts[0]), len(parts)), np.float32)
    for index, part in enumerate(parts):
        result[0, :, index] = part
    return result


def per_row(*parts: ArrayLike) -> Floats:
    return per_column(*parts).reshape(-1, 1, len(parts))


class Box(Domain):
    """A plane, or a volume as a stack of planes."""

    def __init__(self, area: Area, period: tuple[float, ...]) -> None:
        super().__init__(area)
        self.period, self.axes = period, range(3 if area.domain == "volume" else 2)
        self.coarsest_spacing = max(map(self.spacing, self.axes))
        self.check_precision((abs(area.origin[k]) + self.extent(k), self.spacing(k)) for k in self.axes)

    @property
    def breadth(self) -> float:
        return math.sqrt(self.extent(0) * self.extent(1))

    def extent(self, axis: int) -> float:
        return self.area.extent[axis] or self.period[axis] or 1.0

    def steps(self, axis: int) -> int:
        """From one tile to the next."""
        return (self.area.width, self.area.height, self.area.slices)[axis] - (self.area.sampling == "corner")

    def spacing(self, axis: int) -> float:
        return self.extent(axis) / (self.steps(axis) * (self.area.tiles_x, self.area.tiles_y, 1)[axis])

    def positions(self, axis: int, tile: int, indices: ArrayLike) -> Reals:
        # Counted across the whole area, so that two tiles compute their shared edge from the same number.
        index = np.asarray(indices) + tile * self.steps(axis) + 0.5 * (self.area.sampling == "center")
        return np.asarray(self.area.origin[axis] + index * self.spacing(axis))

    def samples(self, cell: Cell, rows: Indices, columns: Indices, channels: Sequence[str]) -> Samples:
        x, y = self.positions(0, cell.tile[0], columns), self.positions(1, cell.tile[1], rows)
        z = self.positions(2, 0, cell.slice) if self.area.domain == "volume" else self.area.origin[2]
        spacing = self.coarsest_spacing * self.area.fade
        return Samples(_on_plane, [per_column(x), per_row(y, z, cell.time, spacing)])


def _on_plane(inputs: Vector) -> Site:
    x, y, z, time, spacing = inputs
    return Site((x, y, z), time, spacing)


class Sphere(Domain):
    """Laid out as Blender's UV sphere is: -x at the left and right edges, +x in the middle and +z on top."""

    def __init__(self, area: Area) -> None:
        super().__init__(area)
        self.coarsest_spacing = max(self.spacing(0), self.spacing(1))
        self.check_precision((abs(middle) + area.radius, self.coarsest_spacing) for middle in area.origin)

    @property
    def breadth(self) -> float:
        return self.area.radius * math.sqrt(4 * math.pi)

    def spacing(self, axis: int) -> float:
        """At the equator."""
        return self.area.radius * (math.tau / self.area.width, math.pi / self.area.height)[axis]

    def latitudes(self, rows: Indices) -> Reals:
        return ((rows + 0.5) / self.area.height - 0.5) * math.pi

    @staticmethod
    def axes(cos_east: Any, sin_east: Any, cos_north: Any, sin_north: Any) -> Axes:
        """Of traced values, or of arrays."""
        east, north = (-sin_east, cos_east, cos_east * 0.0), (-sin_north * cos_east, -sin_north * sin_east, cos_north)
        return Axes(east, north, (cos_north * cos_east, cos_north * sin_east, sin_north))

    def samples(self, cell: Cell, rows: Indices, columns: Indices, channels: Sequence[str]) -> Samples:
        area = self.area
        longitude = ((columns + 0.5) / area.width - 0.5) * math.tau
        latitude, spacing = self.latitudes(rows), self.coarsest_spacing * area.fade
        along_rows = per_row(np.cos(latitude), np.sin(latitude), cell.time, spacing, area.radius, *area.origin)
        return Samples(_on_sphere, [per_column(np.cos(longitude), np.sin(longitude)), along_rows])


def _on_sphere(inputs: Vector) -> Site:
    axes, (time, spacing, radius, *center) = Sphere.axes(*inputs[:4]), inputs[4:]
    p = tuple(middle + x * radius for middle, x in zip(center, axes.normal, strict=True))
    return Site(p, time, spacing, axes, 1.0 / radius)
