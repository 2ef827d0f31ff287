"""The grid of simplices: a cubic grid in skewed coordinates, with each cell cut along its long diagonal."""

import math
from collections.abc import Sequence
from itertools import pairwise

from ..compiler.ir import Operand, Value, Vector, constant
from ..compiler.language import dot, function, maximum, named, select, total

Step = tuple[Value, ...]  # a flag per axis: is this corner one cell further?


def corner_steps(inside: Vector) -> list[Step]:
    """The n + 1 corners around a place in a skewed cell. Corner k has stepped along the k longest axes.

    Each pair of axes is compared once, so ties still give a whole simplex.
    """
    count = len(inside)
    steps = []
    for axis in range(count):
        # beats[m]: this axis is longer than at least m of the others
        beats = [constant(True), *[constant(False)] * count]
        for other in (other for other in range(count) if other != axis):
            first, second = sorted((axis, other))
            leads = named(f"{'xyzw'[first]}_over_{'xyzw'[second]}", inside[first] >= inside[second])
            wins = leads if axis == first else ~leads
            beats = [beats[0], *(enough | (fewer & wins) for fewer, enough in pairwise(beats))]
        steps.append(beats[::-1])
    return [named(f"step{k}", step) for k, step in enumerate(zip(*steps, strict=True))]


def skew(matrix: Sequence[Sequence[float]], vector: Sequence[Operand]) -> Vector:
    return tuple(dot(vector, row) for row in matrix)


def unskewing(dimensions: int) -> float:
    """Taking this much of their sum off each skewed coordinate gives lengths and angles back."""
    return (1 - 1 / math.sqrt(dimensions + 1)) / dimensions


def corner_offsets(inside: Vector, steps: Sequence[Step]) -> list[Vector]:
    """The true offset from each corner to the place."""
    share = unskewing(len(inside))
    along = named("along", total(inside) * share)
    first = named("offset0", tuple(x - along for x in inside))
    return [
        named(
            f"offset{k}", tuple(x + select(flag, k * share - 1, k * share) for x, flag in zip(first, step, strict=True))
        )
        for k, step in enumerate(steps)
    ]


@function
def falloff(offset: Vector, reach_squared: Value | float, degree: int = 4) -> Value:
    """A corner's weight, which fades to nothing at its reach."""
    room = constant(reach_squared)
    for x in offset:
        room -= x * x
    return _fade_out(room, degree)


@function
def _fade_out(room: Value, degree: int) -> Value:
    room = named("inside", maximum(room, 0.0))
    square = named("square", room * room)
    return square * (square if degree == 4 else room)
