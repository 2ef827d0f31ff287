"""KdotJPG's OpenSimplex2 and the smoother OpenSimplex2S, with FastNoiseLite's values.

In 2D both lie on the triangular grid, and are C3. In 3D they lie on two interlocking cubic grids, and both leave
out corners that are barely in reach, so they step by up to 0.01 and 0.002. Range ±1. No natural period, and no
tiling. The scales are FastNoiseLite's.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..compiler.ir import Value, Vector
from ..compiler.language import dot, function, maximum, minimum, named, rounded, select, to_float, to_int, total
from .cubic_grid import split
from .family import Lattice
from .fastnoiselite import axis_keys, compatible_family, corner_key, fastnoise_ramp, improve_planes
from .hashing import join
from .simplex_grid import corner_steps, falloff, unskewing


def _orient(p: Vector, rotation_3d: str) -> Vector:
    if len(p) == 2:
        along = rounded(total(p) * 0.36602539)  # (sqrt(3) - 1) / 2, worked out in float32
        return tuple(x + along for x in p)
    if rotation_3d != "none":
        return improve_planes(p, rotation_3d)
    along = rounded(total(p) * (2 / 3))
    return tuple(along - x for x in p)


def _bump(key: Value, offset: Vector, reach_squared: float) -> Value:
    offset = named("offset", offset)
    return named("corner", falloff(offset, reach_squared) * fastnoise_ramp(key, offset))


def _on_triangles(p: Vector, lattice: Lattice, reach_squared: float) -> Value:
    cell, inside = split(p, lattice.origin)
    corners = [tuple(select(flag, 1, 0) for flag in step) for step in corner_steps(inside)]
    if reach_squared > 0.5:
        # One more point is in reach: the mirror image of the corner that has the least weight.
        high, low = maximum(*inside), minimum(*inside)
        first, middle = (1.0 - high < minimum(high - low, low)), high - low < low
        mirrored = (a + b + c - select(first, a, select(middle, b, c)) * 2 for a, b, c in zip(*corners, strict=True))
        corners.append(named("mirrored", tuple(mirrored)))

    def bump(step: Vector) -> Value:
        skewed = named("skewed", tuple(x - to_float(s) for x, s in zip(inside, step, strict=True)))
        offset = tuple(x - total(skewed) * unskewing(2) for x in skewed)
        return _bump(corner_key(lattice.seed, cell, step), offset, reach_squared)

    return total(map(bump, corners))


class _Grid(NamedTuple):
    """The nearest point of one cubic grid."""

    seed: Value
    cell: Vector
    gap: Vector  # the distance to it along each axis
    side: Vector  # 1 where the sample lies above it, else -1

    def offset(self, flips: Sequence[Value | bool]) -> Vector:
        """From the point that lies past the sample along the flipped axes."""
        near = named("near", tuple(gap * to_float(side) for gap, side in zip(self.gap, self.side, strict=True)))
        far = named("far", tuple(x - to_float(side) for x, side in zip(near, self.side, strict=True)))
        return tuple(map(select, flips, far, near))

    def bump(self, flips: Sequence[Value | bool], reach_squared: float) -> Value:
        keys = map(select, flips, named("far_key", axis_keys(self.cell, self.side)), axis_keys(self.cell, (0, 0, 0)))
        return _bump(join([self.seed, *keys]), self.offset(flips), reach_squared)


_NEAREST = (False, False, False)


def _grids(p: Vector, seed: Value, other_seed: Value) -> tuple[_Grid, _Grid]:
    """The grid of whole numbers and the grid of halves. Ties fall as in the original, since the steps lie on them."""
    cell = named("cell", tuple(to_int(x + select(x < 0.0, -0.5, 0.5)) for x in p))
    offset = named("inside", tuple(maximum(minimum(x - to_float(c), 1.0), -1.0) for x, c in zip(p, cell, strict=True)))
    is_above = named("above", tuple(x >= -(2.0**-25) for x in offset))  # what 1 + x cannot tell from 0
    side, gap = named("side", tuple(select(a, 1, -1) for a in is_above)), named("gap", tuple(map(abs, offset)))
    halves = named("half_cell", tuple(c + select(a, 1, 0) for c, a in zip(cell, is_above, strict=True)))
    return _Grid(seed, cell, gap, side), _Grid(other_seed, halves, tuple(0.5 - g for g in gap), tuple(-s for s in side))


@function
def opensimplex2(p: Vector, lattice: Lattice) -> Value:
    """OpenSimplex2, by KdotJPG."""
    if len(p) == 2:
        return _on_triangles(p, lattice, 0.5) * 99.83685446303647
    grids = _grids(p, lattice.seed, lattice.seed ^ -1)
    # On each grid, the nearest point and the next one along the widest gap.
    return total(g.bump(flips, 0.6) for g in grids for flips in (_NEAREST, corner_steps(g.gap)[1])) * 32.69428253173828


@function
def opensimplex2s(p: Vector, lattice: Lattice) -> Value:
    """OpenSimplex2S, by KdotJPG."""
    if len(p) == 2:
        return _on_triangles(p, lattice, 2 / 3) * 18.24196194486065
    wholes, halves = _grids(p, lattice.seed, lattice.seed + 1293373)
    bumps = [wholes.bump(_NEAREST, 0.75), halves.bump(_NEAREST, 0.75)]
    for axis in range(3):
        # Of two opposite corners of a cube at most one is in reach: flipped along this axis, or along the other two.
        across = [grid.offset([other == axis for other in range(3)]) for grid in (wholes, halves)]
        in_reach = [named("in_reach", dot(offset, offset) < 0.75) for offset in across]
        for grid, single in ((wholes, in_reach[0]), (halves, in_reach[1] & ~in_reach[0])):
            bumps.append(grid.bump([single if other == axis else ~single for other in range(3)], 0.75))
    return total(bumps) * 9.046026385208288


OPENSIMPLEX2 = compatible_family("opensimplex2", "OpenSimplex2", opensimplex2, _orient, steepness=3.0)
OPENSIMPLEX2S = compatible_family("opensimplex2s", "OpenSimplex2S", opensimplex2s, _orient, steepness=2.5)
