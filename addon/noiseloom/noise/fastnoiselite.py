"""FastNoiseLite's hash, gradients and rotations, and its three noises on a cubic grid, value for value.

Range ±1. No natural period, and no tiling. Perlin is C2; the two value noises are C1. The decimal constants are
that library's.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..compiler.ir import Table, Value, Vector
from ..compiler.language import dot, function, named, rounded, to_float
from ..parameters import Choice, Record, declare
from .cubic_grid import Corner, interpolate, offset_from, split
from .family import Family, Lattice, Octaves
from .hashing import join

PRIMES = (501125321, 1136930381, 1720413743)
_MULTIPLIER = 0x27D4EB2D
_ROTATIONS = {
    "none": ("None", "The family's own orientation"),
    "improve_xy_planes": ("Improve XY Planes", "Hides the grid in slices across z"),
    "improve_xz_planes": ("Improve XZ Planes", "Hides the grid in slices across y"),
}


@dataclass(frozen=True, kw_only=True)
class RotationOptions(Record):
    rotation_3d: str = declare(Choice("3D Rotation", "FastNoiseLite's turn of the 3D lattice", "none", _ROTATIONS))


def _gradient_tables() -> dict[int, Table]:
    angles = np.radians([7.5 + 15 * (i % 24) for i in range(120)] + [22.5 + 45 * j for j in range(8)])
    edges = [np.insert([a, b], axis, 0.0) for axis in range(3) for b, a in product((1.0, -1.0), repeat=2)]
    return {
        2: Table.of("fastnoise2d_direction", np.transpose([np.sin(angles), np.cos(angles)])),
        3: Table.of("fastnoise3d_direction", edges * 5 + [edges[index] for index in (8, 1, 9, 3)]),
    }


_GRADIENTS = _gradient_tables()


def axis_keys(cell: Vector, step: Sequence[Value | int]) -> Vector:
    primed = named("primed", tuple(c * prime for c, prime in zip(cell, PRIMES, strict=False)))
    return tuple(start + s * prime for start, s, prime in zip(primed, step, PRIMES, strict=False))


def corner_key(seed: Value, cell: Vector, step: Sequence[Value | int]) -> Value:
    return join([seed, *axis_keys(cell, step)])


@function
def fastnoise_ramp(key: Value, offset: Vector) -> Value:
    """A plane through a corner, rising in the corner's random direction."""
    mixed = named("mixed", key * _MULTIPLIER)
    return dot(_GRADIENTS[len(offset)][(mixed ^ (mixed >> 15)) >> (len(offset) - 1)], offset)


@function
def _fastnoise_height(key: Value) -> Value:
    """A corner's random height, from -2^31 to 2^31."""
    mixed = named("mixed", key * _MULTIPLIER)
    square = named("square", mixed * mixed)
    return to_float(square ^ (square << 19))


def improve_planes(p: Vector, rotation_3d: str) -> Vector:
    """Turn the lattice's long diagonal upright. Far from the origin the order of roundings shows, so keep it."""
    if len(p) == 2 or rotation_3d == "none":
        return p
    is_xy = rotation_3d == "improve_xy_planes"
    a, b, up = p if is_xy else (p[0], p[2], p[1])
    shear, lift = rounded((a + b) * -0.211324865405187), rounded(up * math.sqrt(1 / 3))
    new_a, new_up = a + (shear - lift), lift + rounded((a + b) * math.sqrt(1 / 3))
    return (new_a, b + shear - lift, new_up) if is_xy else (new_a, new_up, b + (shear - lift))


@function
def fastnoise_perlin(p: Vector, lattice: Lattice) -> Value:
    """FastNoiseLite's Perlin noise."""
    cell, inside = split(p, lattice.origin)

    def height(corner: Corner) -> Value:
        return fastnoise_ramp(corner_key(lattice.seed, cell, corner), offset_from(corner, inside))

    return interpolate("quintic", inside, height) * (1.4247691104677813 if len(p) == 2 else 0.9649214148521423)


@function
def fastnoise_value(p: Vector, lattice: Lattice) -> Value:
    """FastNoiseLite's value noise."""
    cell, inside = split(p, lattice.origin)
    blend = interpolate("cubic", inside, lambda corner: _fastnoise_height(corner_key(lattice.seed, cell, corner)))
    return blend * 2.0**-31


@function
def _spline_weights(t: Value) -> Vector:
    """Of four points in a row, for a place between the middle two. Their absolute sum peaks at 1.5."""
    rest = named("rest", 1.0 - t)
    before, after = named("before", t * rest * rest), named("after", t * t * rest)
    return -before, rest + before, t + after, -after


@function
def fastnoise_value_cubic(p: Vector, lattice: Lattice) -> Value:
    """FastNoiseLite's value noise on a spline through four points per axis."""
    cell, inside = split(p, lattice.origin)
    weights = [_spline_weights(t) for t in inside]

    def blend(tail: Corner) -> Value:
        if len(tail) == len(p):
            return _fastnoise_height(corner_key(lattice.seed, cell, tail))
        return named("blend", dot(weights[-1 - len(tail)], (blend((step, *tail)) for step in (-1, 0, 1, 2))))

    return blend(()) * (2.0**-31 * 1.5 ** -len(p))


def compatible_family(
    name: str,
    label: str,
    basis: Callable[[Vector, Lattice], Value],
    orient: Callable[[Vector, str], Vector] = improve_planes,
    steepness: float = 1.0,
) -> Family:
    return Family(
        name,
        label,
        f"{label.removeprefix('FastNoise ')} as in FastNoiseLite and Godot, value for value",
        dimensions=(2, 3),
        basis=lambda p, lattice, rotation_3d: basis(p, lattice),
        limits=lambda _dimensions, **_: (-1.001, 1.001),
        options=RotationOptions,
        octaves=Octaves.FASTNOISELITE,
        steepness=steepness,
        orient=orient,
        credit="FastNoiseLite is by Jordan Peck and contributors; OpenSimplex2 and OpenSimplex2S are by KdotJPG.",
    )


FASTNOISE_PERLIN = compatible_family("fastnoise_perlin", "FastNoise Perlin", fastnoise_perlin)
FASTNOISE_VALUE = compatible_family("fastnoise_value", "FastNoise Value", fastnoise_value)
FASTNOISE_VALUE_CUBIC = compatible_family(
    "fastnoise_value_cubic", "FastNoise Value Cubic", fastnoise_value_cubic, steepness=0.5
)
