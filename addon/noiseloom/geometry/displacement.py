"""Move a surface by a recipe, with exact normals.

Around each sample the surface is a patch P(a, b) over its two tangents, along which its direction, mask and UVs
vary as fitted. The displaced patch is written out, and the compiler differentiates it: the cross product of the
two derivatives is the normal. Curvature, masks and transforms all enter through that one chain rule.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends import arrays
from ..compiler.derivatives import differentiate
from ..compiler.ir import Function, Value, Vector, constant
from ..compiler.language import clamp, define, dot, maximum, select, sqrt
from ..compiler.series import arc_cosine
from ..compiler.tracing import call
from ..compiler.vectors import cross, unit
from ..recipe import field
from ..recipe.model import Recipe
from .fitting import tangents
from .mesh import Floats
from .settings import Displacement
from .surface import Surface

FOLDED = math.pi / 2  # a slope beyond this faces backward
_UNLIMITED = 1e30
_HEIGHT_LIMITS = {"both": (-_UNLIMITED, _UNLIMITED), "outward": (0, _UNLIMITED), "inward": (-_UNLIMITED, 0)}


class Result(NamedTuple):
    """Each is (samples, width), as Blender stores attributes."""

    offset: Floats
    normal: Floats
    height: Floats  # the signed distance moved
    slope: Floats  # radians between the new normal and the old


WIDTHS = (3, 3, 1, 1)


class _Linear(NamedTuple):
    value: Vector
    by_a: Vector
    by_b: Vector

    def at(self, a: Value, b: Value) -> Vector:
        return tuple(x + dx * a + dy * b for x, dx, dy in zip(*self, strict=True))


class _Sample(NamedTuple):
    position: Vector
    spacing: Value
    direction: _Linear
    normal: Vector | None  # if it can differ from the direction
    mask: _Linear | None
    uv: _Linear | None


class _Controls(NamedTuple):
    strength: Value
    mid_level: Value
    lowest: Value
    highest: Value
    time: Value
    mesh_spacing_share: Value
    fixed_spacing: Value
    stretch: Value  # of lengths on the way to the noise's space
    axis: Vector
    to_noise: tuple[Vector, ...]  # three rows of four
    from_noise: tuple[Vector, ...]  # three rows of three


def displace(
    surface: Surface,
    recipe: Recipe,
    settings: Displacement,
    time: float = 0.0,
    to_noise: NDArray[np.float64] | None = None,
    out: Result | None = None,
) -> Result:
    """`to_noise` is the 4 x 4 matrix from the mesh's space to the recipe's. A surface with UVs is sampled on them."""
    program = (field.curl_program if settings.direction == "curl" else field.program)(recipe, fading=True)
    has_fans = surface.normals.shape[1] > surface.vertex_count
    planes = [*surface.positions, *surface.spacing]
    for part in (surface.directions, (surface.normals,) if has_fans else None, surface.mask, surface.uv):
        planes += [plane for array in part or () for plane in array.reshape(-1, array.shape[-1])]
    way = "axis" if settings.direction in "xyz" else settings.direction
    function = _kernel(program.function, way, has_fans, surface.mask is not None, surface.uv is not None)
    out = out or Result(*(np.empty((len(planes[0]), width), np.float32) for width in WIDTHS))
    inputs = [*(plane.reshape(1, -1, 1) for plane in planes), _controls(settings, time, to_noise)]
    arrays.evaluate(function, program.settings, inputs, [array[None] for array in out])
    return out


def _controls(settings: Displacement, time: float, to_noise: NDArray[np.float64] | None) -> Floats:
    matrix = np.eye(4) if to_noise is None else to_noise
    numbers = [
        *(settings.strength, settings.mid_level, *_HEIGHT_LIMITS[settings.side], time),
        *(settings.detail == "mesh", settings.detail_size * (settings.detail == "fixed"), stretch(to_noise)),
        *(settings.direction == axis for axis in "xyz"),
        *matrix[:3].flat,
        *np.linalg.pinv(matrix[:3, :3]).flat,
    ]
    return np.array(numbers, np.float32).reshape(1, 1, -1)


def stretch(to_noise: NDArray[np.float64] | None) -> float:
    """The most that an axis of the mesh grows on its way to the recipe's space."""
    return 1.0 if to_noise is None else float(np.linalg.norm(to_noise[:3, :3], axis=0).max())


@lru_cache(maxsize=64)
def _kernel(noise: Function, way: str, has_fans: bool, has_mask: bool, has_uv: bool) -> Function:
    zero = constant(0.0)
    vector = (zero,) * 3

    def linear(components: int) -> _Linear:
        return _Linear(*[(zero,) * components] * 3)

    sample = _Sample(
        vector,
        zero,
        linear(3),
        vector if has_fans else None,
        linear(1) if has_mask else None,
        linear(2) if has_uv else None,
    )
    controls = _Controls._make([*[zero] * 8, vector, ((zero,) * 4,) * 3, (vector,) * 3])
    return define("displace", lambda s, c: _displaced(noise, way, s, c), sample=sample, controls=controls)[0]


def _displaced(noise: Function, way: str, sample: _Sample, controls: _Controls) -> Sequence[Vector | Value]:
    normal = sample.normal or sample.direction.value
    patch = _Linear(sample.position, *tangents(normal))
    moved, captured, _ = define("moved", lambda a, b: _moved(noise, way, patch, sample, controls, a, b), a=0.0, b=0.0)
    *offset, height = differentiate(moved, (constant(0.0), constant(0.0), *captured), by=(0, 1))
    along_a, along_b = (tuple(t + x.slopes[k] for t, x in zip(patch[1 + k], offset, strict=True)) for k in (0, 1))
    new_normal = _unit_or(cross(along_a, along_b), fallback=cross(patch.by_a, patch.by_b))
    # Folded over in both directions, a patch faces forward again.
    is_inside_out = dot(along_a, patch.by_a) + dot(along_b, patch.by_b) < 0.0
    slope = select(is_inside_out, math.pi, arc_cosine(dot(new_normal, cross(patch.by_a, patch.by_b))))
    return tuple(x.value for x in offset), new_normal, height.value, slope


def _moved(
    noise: Function, way: str, patch: _Linear, sample: _Sample, controls: _Controls, a: Value, b: Value
) -> Vector:
    """The offset of the patch's point (a, b), then its height."""
    position, smooth = patch.at(a, b), sample.direction.at(a, b)
    if sample.uv:
        where = (*sample.uv.at(a, b), constant(0.0))
        growth = sqrt(maximum(dot(sample.uv.by_a, sample.uv.by_a), dot(sample.uv.by_b, sample.uv.by_b)))
    else:
        where, growth = tuple(dot((*position, 1.0), row) for row in controls.to_noise), controls.stretch
    spacing = (sample.spacing * controls.mesh_spacing_share + controls.fixed_spacing) * growth
    values = call(noise, (*where, controls.time, spacing))
    strength = controls.strength * sample.mask.at(a, b)[0] if sample.mask else controls.strength
    if way == "curl":
        swirl = tuple(dot(values, row) * strength for row in controls.from_noise)
        height = clamp(dot(swirl, smooth), controls.lowest, controls.highest)
        return (*(x + n * (height - dot(swirl, smooth)) for x, n in zip(swirl, smooth, strict=True)), height)
    height = clamp((values[0] - controls.mid_level) * strength, controls.lowest, controls.highest)
    direction = {"normal": smooth, "axis": controls.axis, "radial": _unit_or(position, (0.0,) * 3)}[way]
    return (*(x * height for x in direction), height)


def _unit_or(vector: Vector, fallback: Sequence[Value | float]) -> Vector:
    square = dot(vector, vector)
    is_usable = (square > 1e-12) & (square < 1e36)
    return tuple(select(is_usable, x, other) for x, other in zip(unit(vector), fallback, strict=True))
