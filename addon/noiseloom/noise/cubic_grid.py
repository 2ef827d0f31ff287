"""Noise that blends the corners of a square, cubic or hypercubic cell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..compiler.ir import Value, Vector
from ..compiler.language import floor, function, mix, named, to_int
from ..parameters import Choice, Record, declare
from .family import Lattice
from .hashing import TIME_PHASE_STREAM, axis_key, join, signed_integer

Corner = tuple[int, ...]  # 0 or 1 along each axis


@function
def quintic(t: Value) -> Value:
    """Rises from 0 to 1, with no slope and no curvature at either end."""
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0)


@function
def cubic(t: Value) -> Value:
    """Rises from 0 to 1, with no slope at either end."""
    return t * t * (3.0 - t * 2.0)


FADES = {"quintic": quintic, "cubic": cubic}
_FADE_CHOICES = {
    "quintic": ("Quintic", "Smooth normals across cell borders"),
    "cubic": ("Cubic", "The classic curve; lighting shows faint creases at cell borders"),
}


@dataclass(frozen=True, kw_only=True)
class FadeOptions(Record):
    fade: str = declare(Choice("Fade", "How the corners of a cell blend", "quintic", _FADE_CHOICES))


def split(p: Vector, origin: Vector) -> tuple[Vector, Vector]:
    """The integer cell that holds `p`, and the place in it."""
    whole = named("floor", tuple(map(floor, p)))
    cell = tuple(to_int(w) + start for w, start in zip(whole, origin, strict=True))
    return named("cell", cell), named("inside", tuple(x - w for x, w in zip(p, whole, strict=True)))


def offset_from(corner: Corner, inside: Vector) -> Vector:
    beyond = named("beyond", tuple(x - 1.0 for x in inside))
    return tuple(pair[side] for side, *pair in zip(corner, inside, beyond, strict=True))


def interpolate(fade: str, inside: Vector, height: Callable[[Corner], Value]) -> Value:
    """Blend the heights of all corners, along x first."""
    weights = named("fade", tuple(map(FADES[fade], inside)))

    def blend(tail: Corner) -> Value:
        axis = len(inside) - len(tail) - 1
        digits = "".join(map(str, tail))
        if axis < 0:
            return named(f"corner{digits}", height(tail))
        return named(f"blend{digits}", mix(blend((0, *tail)), blend((1, *tail)), weights[axis]))

    return blend(())


def hashed_noise(p: Vector, lattice: Lattice, fade: str, height: Callable[[Value, Vector], Value]) -> Value:
    """Blend `height(key, offset from the corner)` over the cell.

    Contrast is highest on the lattice planes, so a slice moving through time would pulse. Each column
    of cells therefore keeps time with a phase of its own, and the pulses average out.
    """
    space = len(p) - lattice.has_time
    cell, inside = split(p[:space], lattice.origin[:space])
    keys = [named(f"key{side}", tuple(axis_key(lattice, *pair, side) for pair in enumerate(cell))) for side in (0, 1)]

    def column(corner: Sequence[int]) -> Value:
        key = join(keys[side][axis] for axis, side in reversed(list(enumerate(corner))))
        offset = offset_from(tuple(corner), inside)
        return through_time(key, offset, p[-1], lattice, fade, height) if lattice.has_time else height(key, offset)

    return interpolate(fade, inside, column)


@function
def through_time(
    key: Value, offset: Vector, time: Value, lattice: Lattice, fade: str, height: Callable[[Value, Vector], Value]
) -> Value:
    """One lattice point of space, blended along the time axis with a phase of its own."""
    (moment,), inside = split((time + signed_integer(key, TIME_PHASE_STREAM) * 2.0**-32,), lattice.origin[-1:])

    def end(side: Corner) -> Value:
        return height(key ^ axis_key(lattice, len(offset), moment, side[0]), offset + offset_from(side, inside))

    return interpolate(fade, inside, end)
