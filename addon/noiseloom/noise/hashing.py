"""The hash of the native families: a key per axis, joined by xor, then one multiplication per random number.

Neighbouring corners share the keys, so a corner costs only the xor and the multiplication. The multipliers are
the first 32 fraction bits of the square roots of the first ten primes, made odd. Changing anything here changes
every saved recipe.
"""

import math
from collections.abc import Iterable
from functools import reduce
from operator import xor

import numpy as np

from ..compiler.ir import Table, Value, Vector
from ..compiler.language import dot, function, named, select, to_float
from .family import Lattice

_MULTIPLIERS = [int(math.sqrt(prime) % 1 * 2**32) | 1 for prime in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29)]
AXIS_MULTIPLIERS, STREAM_MULTIPLIERS = _MULTIPLIERS[:4], _MULTIPLIERS[4:]
# Streams 0 to 3 place a point along each axis; 0 also picks gradients and values.
CELL_VALUE_STREAM, TIME_PHASE_STREAM = 4, 5


@function
def wrap(cell: Value, period: Value) -> Value:
    """The cell's place in its tile."""
    return cell % period


@function
def following(place: Value, period: Value) -> Value:
    """The next place in a tile, without another division."""
    ahead = named("ahead", place + 1)
    return select(ahead < period, ahead, 0)


@function
def scramble(multiple: Value) -> Value:
    """Fold the high bits down. Without this, single rows of cells show regular beats."""
    return multiple ^ (multiple >> 15)


def axis_key(lattice: Lattice, axis: int, cell: Value, step: Value | int = 0) -> Value:
    """The key of the cell `step` past `cell`, which already includes the origin."""
    period, multiplier = lattice.period[axis], AXIS_MULTIPLIERS[axis]
    if period is not None:
        place = following(wrap(cell, period), period) if step == 1 else wrap(cell + step, period)
        return scramble((place + lattice.seed) * multiplier)
    return scramble(named(f"seeded_{'xyzw'[axis]}", (cell + lattice.seed) * multiplier) + step * multiplier)


def join(keys: Iterable[Value]) -> Value:
    return reduce(xor, keys)


def signed_integer(key: Value, stream: int) -> Value:
    """A float, uniform in ±2³¹. Callers fold the scale into a product that they need anyway."""
    return to_float(key * STREAM_MULTIPLIERS[stream])


def _directions(dimensions: int) -> Table:
    """16 unit vectors, off the axes, whose covariance is the same in every direction.

    The second eight are the first eight reversed, so that an 8-lane register holds the table.
    """
    angle = (np.arange(8) + 0.5) * math.pi / 8
    if dimensions == 3:  # two staggered rings, whose squared heights average 1/3
        z = np.tile([3 / 8, math.sqrt(2 / 3 - 9 / 64)], 4)
        half = [np.cos(2 * angle) * np.sqrt(1 - z * z), np.sin(2 * angle) * np.sqrt(1 - z * z), z]
    else:
        harmonics = (1, 3)[: dimensions // 2]
        half = [wave(k * angle) / math.sqrt(len(harmonics)) for k in harmonics for wave in (np.cos, np.sin)]
    return Table.of(f"unit{dimensions}d_direction", np.concatenate([np.transpose(half), -np.transpose(half)]))


DIRECTIONS = {dimensions: _directions(dimensions) for dimensions in (2, 3, 4)}


@function
def ramp(key: Value, offset: Vector) -> Value:
    """A plane through a corner, rising in the corner's random direction."""
    return dot(DIRECTIONS[len(offset)][(key * STREAM_MULTIPLIERS[0]) >> 28], offset)
