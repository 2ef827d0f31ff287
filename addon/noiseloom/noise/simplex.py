"""Simplex noise, after Perlin's "Noise Hardware" (2001), turned so that it tiles.

The lattice of the usual simplex noise repeats in a box if it is turned the right way, and positions are counted in
those boxes. Each corner reaches exactly to the far face of its simplex, so there are no steps: the noise is C3 in
space. Range ±1. No natural period.

Time is not one more axis of the simplices: slices of the 4D lattice are isolated spots, and those of the 3D one
pulse. Instead each corner's slope moves from one random direction to the next, which is C2.
"""

import numpy as np

from ..compiler.ir import Value, Vector
from ..compiler.language import function, named, select, total
from .cubic_grid import split, through_time
from .family import Family, Lattice
from .hashing import axis_key, join, ramp
from .simplex_grid import Step, corner_offsets, corner_steps, falloff, skew, unskewing

# Each column is an edge of the box, in skewed coordinates. Every lattice point lies on whole halves of the box.
_BOXES = {2: [[1, 1], [-1, 1]], 3: [[0, 1, 1], [1, 0, 1], [1, 1, 0]]}
_TO_HALVES = {n: np.rint(np.linalg.inv(box) * 2).tolist() for n, box in _BOXES.items()}
_SIDES = {n: np.linalg.norm((np.eye(n) - unskewing(n)) @ box, axis=0).tolist() for n, box in _BOXES.items()}
# Just under 1 / max of the sum of falloff times distance, which is reached if all gradients point one way.
_SCALES = {2: 99.2, 3: 107.6}


def _corner_keys(cell: Vector, steps: list[Step], lattice: Lattice) -> list[Value]:
    periods = lattice.period[: len(cell)]
    if all(period is None for period in periods):
        ends = [named(f"key{side}", tuple(axis_key(lattice, *c, side) for c in enumerate(cell))) for side in (0, 1)]
        return [join(map(select, step, ends[1], ends[0])) for step in steps]
    tile = lattice._replace(period=tuple(None if period is None else period * 2 for period in periods))
    corners = [[c + select(flag, 1, 0) for c, flag in zip(cell, step, strict=True)] for step in steps]
    halves = [named("halves", skew(_TO_HALVES[len(cell)], corner)) for corner in corners]
    return [join(axis_key(tile, *half) for half in enumerate(corner)) for corner in halves]


def _ramp_in_space(key: Value, offset: Vector) -> Value:
    return ramp(key, offset[:-1])


@function
def simplex(p: Vector, lattice: Lattice) -> Value:
    """Random slopes around the corners of a simplex, summed."""
    n = len(p) - lattice.has_time
    cell, inside = split(named("skewed", skew(_BOXES[n], p[:n])), skew(_BOXES[n], lattice.origin[:n]))
    steps = corner_steps(inside)

    def slope(key: Value, offset: Vector) -> Value:
        if lattice.has_time:
            return through_time(key, offset, p[-1], lattice, "quintic", _ramp_in_space)
        return ramp(key, offset)

    corners = enumerate(zip(_corner_keys(cell, steps, lattice), corner_offsets(inside, steps), strict=True))
    return total(named(f"corner{k}", falloff(d, 0.5) * slope(key, d)) for k, (key, d) in corners) * _SCALES[n]


SIMPLEX = Family(
    "simplex",
    "Simplex",
    "Like Perlin, with more contrast and no square grain",
    dimensions=(2, 3, 4),
    basis=simplex,
    limits=lambda _dimensions: (-1.0, 1.0),
    cell=lambda space, has_time: (*_SIDES[space], *[1.0] * has_time),
    fewest_moments=2,
    steepness=3.0,
)
