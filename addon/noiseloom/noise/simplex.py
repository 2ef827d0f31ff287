"""Simplex noise, after Perlin's "Noise Hardware" (2001), turned so that it tiles.

The lattice of the usual simplex noise repeats in a box, in each dimension, if it is turned the right way.
Positions are counted in those boxes. Each corner reaches exactly to the far face of its simplex, so there are
no steps: the noise is C3. Range ±1. No natural period.
"""

import numpy as np

from ..compiler.ir import Value, Vector
from ..compiler.language import function, named, select, total
from .cubic_grid import split
from .family import Family, Lattice
from .hashing import axis_key, join, ramp
from .simplex_grid import corner_offsets, corner_steps, falloff, skew, unskewing

# Each column is an edge of the box, in skewed coordinates. The last one in 4D is time: lattice
# points lie in four layers along it, close enough to keep the contrast steady.
BOXES = {
    2: [[1, 1], [-1, 1]],
    3: [[0, 1, 1], [1, 0, 1], [1, 1, 0]],
    4: [[1, 0, 1, 1], [-1, 0, 1, 1], [0, 1, -1, 1], [0, -1, -1, 1]],
}
PARTS = 4  # every lattice point lies on whole quarters of the box
# Just under 1 / max of the sum of falloff times distance, which is reached if all gradients point one way.
_SCALES = {2: 99.2, 3: 107.6, 4: 108.5}


def _box_sides(dimensions: int) -> tuple[float, ...]:
    edges = (np.eye(dimensions) - unskewing(dimensions)) @ BOXES[dimensions]
    return tuple(np.linalg.norm(edges, axis=0).tolist())


@function
def simplex(p: Vector, lattice: Lattice) -> Value:
    """Random slopes around the corners of a simplex, summed."""
    box = BOXES[len(p)]
    cell, inside = split(named("skewed", skew(box, p)), skew(box, lattice.origin))
    steps = corner_steps(inside)
    if all(period is None for period in lattice.period):
        ends = [named(f"key{side}", tuple(axis_key(lattice, *c, side) for c in enumerate(cell))) for side in (0, 1)]
        keys = [join(map(select, step, ends[1], ends[0])) for step in steps]
    else:
        to_parts = np.rint(np.linalg.inv(box) * PARTS).tolist()
        tile = lattice._replace(period=tuple(None if period is None else period * PARTS for period in lattice.period))
        corners = [
            skew(to_parts, [c + select(flag, 1, 0) for c, flag in zip(cell, step, strict=True)]) for step in steps
        ]
        keys = [join(axis_key(tile, *part) for part in enumerate(named("part", corner))) for corner in corners]
    terms = zip(keys, corner_offsets(inside, steps), strict=True)
    return (
        total(named(f"corner{k}", falloff(d, 0.5) * ramp(key, d)) for k, (key, d) in enumerate(terms)) * _SCALES[len(p)]
    )


SIMPLEX = Family(
    "simplex",
    "Simplex",
    "Like Perlin, with more contrast and no square grain",
    dimensions=(2, 3, 4),
    basis=simplex,
    limits=lambda _dimensions: (-1.0, 1.0),
    cell=_box_sides,
)
