"""Tiling simplex noise with rotating gradients, from Gustavson and McEwan's "Tiling Simplex Noise and Flow Noise
in Two and Three Dimensions" (2022), with the values of their GLSL at seed 0.

Range ±1 in 2D and ±1.05 in 3D, reached where all gradients point one way. The hash repeats every 289 lattice
points. C3 in 2D and C2 in 3D. The decimal constants are theirs.
"""

from dataclasses import dataclass
from operator import add, sub

from ..compiler.ir import Value, Vector, constant
from ..compiler.language import (
    cos,
    dot,
    floor,
    function,
    mix,
    named,
    rounded,
    select,
    sin,
    sqrt,
    to_float,
    to_int,
    total,
)
from ..parameters import Number, Record, declare
from .cubic_grid import split
from .family import Family, Lattice, Octaves
from .hashing import wrap
from .simplex_grid import corner_steps, falloff, skew

# By dimension: the box in which the lattice repeats; from boxes to skewed coordinates; and back, in half boxes.
_SIDES = {2: (1.0, 2.0), 3: (1.0, 1.0, 1.0)}
_TO_SKEWED = {2: [[1, 1], [0, 2]], 3: [[0, 1, 1], [1, 0, 1], [1, 1, 0]]}
_TO_HALVES = {2: [[2, -1], [0, 1]], 3: [[-1, 1, 1], [1, -1, 1], [1, 1, -1]]}
_KERNELS = {2: (0.8, 4, 10.9), 3: (0.5, 3, 39.5)}  # squared reach, degree, scale
_JUST_OVER_RECIPROCAL = 0.0034602077  # the first float32 above 1 / 289


@dataclass(frozen=True, kw_only=True)
class FlowOptions(Record):
    flow_angle: float = declare(
        Number("Flow Angle", "Turn every gradient, which swirls the pattern", 0.0, (-1e6, 1e6), (-7, 7), "angle")
    )


@function
def _mod289(x: Value) -> Value:
    """Exact for the whole numbers that the hash meets, and much faster than an integer division."""
    return x - floor(x * _JUST_OVER_RECIPROCAL) * 289.0


@function
def _permute289(x: Value) -> Value:
    """A permutation polynomial, for 0 to 600."""
    return _mod289((x * 34 + 10) * x)


def _hashed_corner(corner: Vector, seed: Value) -> Vector:
    """As small floats: the hash repeats after 289 points."""
    return tuple(to_float(wrap(c + ((seed >> 10 * axis) & 1023), constant(289))) for axis, c in enumerate(corner))


def _in_tile(box: Vector, halves: Vector, lattice: Lattice) -> Vector:
    """A corner's skewed coordinates, once it has been wrapped into the tile."""
    places = [b * 2 + to_int(h) for b, h in zip(box, halves, strict=True)]
    tiled = [x if period is None else wrap(x, period * 2) for x, period in zip(places, lattice.period, strict=True)]
    return tuple(c >> 1 for c in skew(_TO_SKEWED[len(box)], tiled))


@function
def _turning_gradient(corner: Vector, angle: Value) -> Vector:
    """A corner's unit gradient, turned by the flow angle."""
    if len(corner) == 2:
        u, v = corner
        heading = named("heading", _permute289(_mod289((u * 51 + 2) * u + v)) * 0.07482 + angle)
        return cos(heading), sin(heading)
    pick = named("pick", _permute289(_permute289(_permute289(corner[2]) + corner[1]) + corner[0]))
    # A point of a Fibonacci sphere, and a direction at right angles to it.
    longitude, twist = named("longitude", rounded(pick * 3.883222077)), named("twist", pick * 0.108705628)
    z = named("height", pick * -0.006920415 + 0.996539792)
    radius = named("radius", sqrt(1.0 - z * z))
    start = named("start", (cos(longitude) * radius, sin(longitude) * radius, z))
    lean = named("lean", sin(longitude) * sin(twist) - cos(longitude) * cos(twist))
    across = (
        mix(lean * sin(longitude), sin(twist), z),
        mix(-lean * cos(longitude), cos(twist), z),
        -(start[1] * cos(twist) + start[0] * sin(twist)),
    )
    return tuple(cos(angle) * a + sin(angle) * b for a, b in zip(start, across, strict=True))


@function
def psrdnoise(p: Vector, lattice: Lattice, flow_angle: Value) -> Value:
    """psrdnoise, by Stefan Gustavson and Ian McEwan."""
    n = len(p)
    reach, degree, scale = _KERNELS[n]
    box, place = split(p, lattice.origin)
    skewed = named("skewed", skew(_TO_SKEWED[n], place))
    cell = named("whole", tuple(map(floor, skewed)))
    first = named("first", _hashed_corner(skew(_TO_SKEWED[n], box), lattice.seed))
    terms = []
    for k, step in enumerate(corner_steps(named("part", tuple(map(sub, skewed, cell))))):
        local = named("local", tuple(c + select(s, 1.0, 0.0) for c, s in zip(cell, step, strict=True)))
        halves = named("halves", skew(_TO_HALVES[n], local))
        offset = tuple((x - h * 0.5) * side for x, h, side in zip(place, halves, _SIDES[n], strict=True))
        if all(period is None for period in lattice.period):
            corner = tuple(map(add, first, local))
        else:
            corner = _hashed_corner(_in_tile(box, halves, lattice), lattice.seed)
        offset, gradient = named(f"offset{k}", offset), named(f"slope{k}", _turning_gradient(corner, flow_angle))
        terms.append(named(f"corner{k}", falloff(offset, reach, degree) * dot(gradient, offset)))
    return total(terms) * scale


PSRDNOISE = Family(
    "psrdnoise",
    "psrdnoise",
    "Gustavson and McEwan's tiling simplex noise, value for value; it can swirl",
    dimensions=(2, 3),
    basis=psrdnoise,
    limits=lambda dimensions, **_: (-1.0, 1.0) if dimensions == 2 else (-1.05, 1.05),
    options=FlowOptions,
    octaves=Octaves.TEXTBOOK,
    cell=lambda space, has_time: _SIDES[space + has_time],
    steepness=2.5,
    credit="psrdnoise is by Stefan Gustavson and Ian McEwan (2021).",
)
