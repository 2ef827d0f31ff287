"""The surface of a displaced mesh as a domain.

Its pixels lie where the displacement samples the noise, so that colors match the relief. Its normal map leads from
the normals of the mesh, which lack the finer octaves, to those of the same displacement done at every pixel.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends import arrays
from ..compiler.ir import Function, Vector
from ..compiler.language import define, select
from ..geometry.displacement import displace
from ..geometry.fitting import tangent_planes
from ..geometry.mesh import unit
from ..geometry.settings import Displacement
from ..geometry.surface import Surface, Varying
from ..recipe.model import Recipe
from .domains import Cell, Floats, Indices, Samples
from .maps import MAPS
from .settings import Area
from .texels import Site
from .unwrapped import FLAT_AXES, REACH, Triangles, Unwrapped, areas, blended_axes, on_mesh, per_triangle, weights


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
        """The samples of each of the raster's numbers."""
        return np.pad(self.relief.corner_samples, ((1, 0), (0, 0)))

    @cached_property
    def spacing(self) -> Floats:
        surface, corners = self.relief[:2]
        spacing = np.zeros_like(surface.spacing)
        spacing[0, corners] = self.spacings(areas(_at(surface.positions, corners)))
        return spacing

    @cached_property
    def fields(self) -> list[tuple[Floats, Floats] | None]:
        """Slopes are along each sample's own tangents. As gradients in space they can be blended."""
        surface = self.relief.surface
        frame = tangent_planes(surface.normals)
        parts = surface.directions, surface.mask, surface.uv
        return [part and (part.value, np.einsum("tcs,txs->cxs", part.slopes, frame)) for part in parts]

    def samples(self, cell: Cell, rows: Indices, columns: Indices, channels: Sequence[str]) -> Samples:
        plain = super().samples(cell, rows, columns, channels)
        if set(MAPS["normal"].channels).isdisjoint(channels):
            return plain
        owners = self.owners(cell, rows, columns)
        shares = np.empty((6, *owners.shape, 1), np.float32)
        arrays.evaluate(_weights(), {}, self.coordinates(cell, rows, columns, owners), list(shares))
        pixels = self._pixel_surface(
            self.corners.take(owners.ravel(), axis=0).T.astype(np.intp, order="C"), shares.reshape(2, 3, -1)
        )
        _, _, recipe, settings, to_noise = self.relief
        normals = displace(pixels, recipe, replace(settings, detail="mesh"), cell.time, to_noise).normal
        own_axes = self.own_axes.take(owners, axis=0)
        return Samples(_on_displaced_mesh, [*plain.inputs, normals.reshape(*owners.shape, 3), own_axes])

    def _pixel_surface(self, corners: Indices, shares: Floats) -> Surface:
        """The rest surface with a vertex at each pixel."""

        def blend(values: Floats, weights: Floats = shares[0]) -> Floats:
            blended: Floats = values.take(corners[0], axis=-1) * weights[0]
            for corner, weight in zip(corners[1:], weights[1:], strict=True):
                blended += values.take(corner, axis=-1) * weight
            return blended

        def varying(field: tuple[Floats, Floats], adjust: Callable[[Floats], Floats] = np.asarray) -> Varying:
            return Varying(adjust(blend(field[0])), np.einsum("cxs,txs->tcs", blend(field[1]), frame, order="C"))

        surface, (directions, mask, uv) = self.relief.surface, self.fields
        assert directions
        normals = unit(blend(surface.normals))
        frame = tangent_planes(normals)
        return replace(
            surface,
            vertex_count=0,  # every pixel is a fan, with a normal that may differ from its direction
            positions=blend(surface.positions, shares[1]),
            normals=normals,
            directions=varying(directions, unit),
            spacing=blend(self.spacing),
            mask=mask and varying(mask),
            uv=uv and varying(uv),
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
        tangents = axes.reshape(-1, len(FLAT_AXES))[:, 3:6] @ turn.T.astype(np.float32)
        axes = np.dstack([normals, tangents.reshape(normals.shape), axes[..., 6:]])
    return displaced._replace(positions=_at(turn @ surface.positions + shift, corners), axes=axes)


@cache
def _weights() -> Function:
    return define("weights", lambda inputs: (weights(inputs, 0.0), weights(inputs, REACH)), inputs=(0.0,) * 8)[0]


def _on_displaced_mesh(inputs: Vector) -> Site:
    site, normal = on_mesh(inputs[:-24]), inputs[-24:-21]
    axes = blended_axes(inputs[-21:], weights(inputs[:8], 0.0))
    shown = tuple(select(site.covered > 0.0, x, flat) for x, flat in zip(normal, axes.normal, strict=True))
    return site._replace(displaced=(shown, axes))
