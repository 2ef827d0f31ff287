"""The surface of a displaced mesh as a domain.

Its pixels lie where the displacement samples the noise, so that colors match the relief. Its normal map leads from
the normals of the mesh, which lack the finer octaves, to those of the same displacement done at every pixel.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends import arrays
from ..compiler.ir import Function, Vector
from ..compiler.language import define, dot, select
from ..compiler.vectors import unit
from ..geometry.displacement import displace
from ..geometry.fitting import tangent_planes, tangents
from ..geometry.settings import Displacement
from ..geometry.surface import Surface, Varying
from ..recipe.model import Recipe
from .domains import Cell, Floats, Indices, Samples
from .maps import MAPS
from .settings import Area
from .texels import Site
from .unwrapped import (
    FLAT_AXES,
    REACH,
    Triangles,
    Unwrapped,
    areas,
    blend,
    blended_axes,
    on_mesh,
    per_triangle,
    weights,
)


class Relief(NamedTuple):
    """A mesh at rest, and what displaces it."""

    surface: Surface
    corner_samples: NDArray[np.integer]  # (triangles, 3)
    recipe: Recipe
    settings: Displacement
    to_noise: NDArray[np.float64] | None


class Displaced(Unwrapped):
    def __init__(self, area: Area, displaced: Triangles, relief: Relief) -> None:
        super().__init__(area, _in_noise_space(displaced, relief))
        self.relief, self.displaced_axes = relief, displaced.axes

    @cached_property
    def own_axes(self) -> Floats:
        return per_triangle(self.displaced_axes, nowhere=FLAT_AXES)

    @cached_property
    def corners(self) -> NDArray[np.integer]:
        """For each corner, the sample of each of the raster's numbers."""
        return np.pad(self.relief.corner_samples.T, ((0, 0), (1, 0))).astype(np.intp, order="C")

    @cached_property
    def rest(self) -> Floats:
        """A row for each sample: its position, normal and spacing, then each field's value and gradients."""
        surface, corners = self.relief[:2]
        spacing = np.zeros_like(surface.spacing)
        spacing[0, corners] = self.spacings(areas(_at(surface.positions, corners)))
        planes, frame = [*surface.positions, *surface.normals, *spacing], tangent_planes(surface.normals)
        for field in filter(None, (surface.directions, surface.mask, surface.uv)):
            # Slopes are along each sample's own tangents. As gradients in space they can be blended.
            planes += [*field.value, *np.einsum("tcs,txs->cxs", field.slopes, frame).reshape(-1, frame.shape[-1])]
        return np.stack(planes, axis=1)

    def samples(self, cell: Cell, rows: Indices, columns: Indices, channels: Sequence[str]) -> Samples:
        plain = super().samples(cell, rows, columns, channels)
        if set(MAPS["normal"].channels).isdisjoint(channels):
            return plain
        owners, (_, _, recipe, settings, to_noise) = self.owners(cell, rows, columns), self.relief
        pixels = self._pixel_surface(self.coordinates(cell, rows, columns, owners), owners)
        normals = displace(pixels, recipe, replace(settings, detail="mesh"), cell.time, to_noise).normal
        inputs = [normals.reshape(*owners.shape, 3), self.own_axes.take(owners, axis=0)]
        return Samples(_on_displaced_mesh, plain.inputs + inputs)

    def _pixel_surface(self, coordinates: list[Floats], owners: Indices) -> Surface:
        """The rest surface with a vertex at each pixel."""
        surface = self.relief.surface
        widths = tuple(len(field.value) for field in (surface.directions, surface.mask, surface.uv) if field)
        function, corners = _blending(widths), [self.rest.take(own.take(owners), axis=0) for own in self.corners]
        results = np.empty((len(function.results), *owners.shape, 1), np.float32)
        arrays.evaluate(function, {}, coordinates + corners, list(results))
        ends = np.cumsum([3, 3, 1, *(3 * width for width in widths[:-1])])
        positions, normals, spacing, *parts = np.split(results.reshape(len(results), -1), ends)
        fields = (Varying(part[0], part[1:]) for part in (part.reshape(3, -1, owners.size) for part in parts))
        return replace(
            surface,
            vertex_count=0,  # every pixel is a fan, with a normal that may differ from its direction
            positions=positions,
            normals=normals,
            directions=next(fields),
            spacing=spacing,
            mask=surface.mask and next(fields),
            uv=surface.uv and next(fields),
        )


def _at(values: NDArray[np.floating], corners: NDArray[np.integer]) -> Floats:
    """From (components, samples) to (triangles, 3, components)."""
    return values.T.astype(np.float32, order="C").take(corners, axis=0)


def _in_noise_space(displaced: Triangles, relief: Relief) -> Triangles:
    surface, corners, axes = relief.surface, relief.corner_samples, displaced.axes
    if surface.uv:
        flat = np.broadcast_to(np.array(FLAT_AXES, np.float32), (*corners.shape, len(FLAT_AXES)))
        return displaced._replace(positions=_at(np.pad(surface.uv.value, ((0, 1), (0, 0))), corners), axes=flat)
    turn, shift = np.hsplit((np.eye(4) if relief.to_noise is None else relief.to_noise)[:3], [3])
    if axes.size:
        normals = _at(np.linalg.pinv(turn).T @ surface.normals, corners)
        turned = axes.reshape(-1, len(FLAT_AXES))[:, 3:6] @ turn.T.astype(np.float32)
        axes = np.dstack([normals, turned.reshape(normals.shape), axes[..., 6:]])
    return displaced._replace(positions=_at(turn @ surface.positions + shift, corners), axes=axes)


@cache
def _blending(widths: tuple[int, ...]) -> Function:
    """From a pixel's coordinates and three rows of `rest`, with fields of these widths, to a sample's planes."""

    def body(coordinates: Vector, corners: Vector) -> tuple[Vector, ...]:
        position = tuple(blend(corners, weights(coordinates, REACH)))[:3]
        numbers = islice(blend(corners, weights(coordinates, 0.0)), 3, None)

        def take(count: int) -> Vector:
            return tuple(islice(numbers, count))

        planes = [position, normal := unit(take(3)), take(1)]
        for index, width in enumerate(widths):
            value, gradients = take(width), [take(3) for _ in range(width)]
            slopes = [tuple(dot(gradient, tangent) for gradient in gradients) for tangent in tangents(normal)]
            planes += [value if index else unit(value), *slopes]  # the first field is a direction
        return tuple(planes)

    return define("blend", body, coordinates=(0.0,) * 8, corners=(0.0,) * 3 * (7 + 4 * sum(widths)))[0]


def _on_displaced_mesh(inputs: Vector) -> Site:
    site, normal = on_mesh(inputs[:-24]), inputs[-24:-21]
    axes = blended_axes(inputs[-21:], weights(inputs[:8], 0.0))
    shown = tuple(select(site.covered > 0.0, x, flat) for x, flat in zip(normal, axes.normal, strict=True))
    return site._replace(displaced=(shown, axes))
