"""Gradient noise, after Perlin's "An Image Synthesizer" (1985): a unit gradient at each lattice point.

Unit gradients reach at most sqrt(n) / 2, in the middle of a cell, and the result is scaled from that to ±1.
No natural period. C2 with the quintic fade; the cubic one is the classic noise, and C1.
"""

import math

from ..compiler.ir import Value, Vector
from ..compiler.language import function
from .cubic_grid import FadeOptions, hashed_noise
from .family import Family, Lattice
from .hashing import ramp


@function
def perlin(p: Vector, lattice: Lattice, fade: str) -> Value:
    """Random slopes through the corners of a cell, blended."""
    return hashed_noise(p, lattice, fade, ramp) * (2 / math.sqrt(len(p)))


PERLIN = Family(
    "perlin",
    "Perlin",
    "Smooth, even hills; the usual choice",
    dimensions=(2, 3, 4),
    basis=perlin,
    limits=lambda _dimensions, **_: (-1.0, 1.0),
    options=FadeOptions,
)
