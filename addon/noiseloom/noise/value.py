"""Value noise: a random height at each lattice point.

Range ±1. No natural period. C2 with the quintic fade and C1 with the cubic one.
"""

from ..compiler.ir import Value, Vector
from ..compiler.language import function
from .cubic_grid import FadeOptions, hashed_noise
from .family import Family, Lattice
from .hashing import signed_integer

_SCALE = 2.0**-31 * (1 - 1e-5)  # the fades overshoot by a few roundings


def _height(key: Value, _offset: Vector) -> Value:
    return signed_integer(key, 0)


@function
def value_noise(p: Vector, lattice: Lattice, fade: str) -> Value:
    """Random heights at the corners of a cell, blended."""
    return hashed_noise(p, lattice, fade, _height) * _SCALE


VALUE = Family(
    "value",
    "Value",
    "Soft, blocky blobs; the cheapest noise",
    dimensions=(2, 3, 4),
    basis=value_noise,
    limits=lambda _dimensions, **_: (-1.0, 1.0),
    options=FadeOptions,
    fewest_cells=2,
    fewest_moments=2,
)
