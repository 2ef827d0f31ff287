"""Visit the feature points around a sample: all that can matter, and few others."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeVar

from ..compiler.ir import Value, Vector, constant
from ..compiler.language import exp, function, loop, maximum, minimum, named, power, sqrt, to_float, total, when
from .cubic_grid import split
from .family import Lattice
from .hashing import axis_key, join, signed_integer

State = TypeVar("State")
FAR = 1e9


@dataclass(frozen=True)
class Metric:
    """Points are compared by a `measure` that rises with distance and needs no root."""

    name: str
    exponent: Value

    def measure(self, offset: Vector) -> Value:
        if self.name == "euclidean":
            return total(x * x for x in offset)
        if self.name == "minkowski":
            return total(power(abs(x), self.exponent) for x in offset)
        return reduce(maximum, map(abs, offset)) if self.name == "chebyshev" else total(map(abs, offset))

    def distance(self, measure: Value) -> Value:
        if self.name == "minkowski":
            return power(measure, 1.0 / self.exponent)
        return sqrt(measure) if self.name == "euclidean" else measure

    def least_distance(self, offset: Vector) -> Value:
        """A bound on Minkowski's that takes no powers. It is exact along the axes and the long diagonals."""
        diagonal = named("diagonal", exp((1.0 / self.exponent - 1.0) * math.log(len(offset))))
        return reduce(maximum, map(abs, offset), total(map(abs, offset)) * diagonal)

    def reach(self, dimensions: int) -> int:
        """How many cells away the second-nearest point can lie.

        At worst the sample is in a corner of its cell and the points around it are in the opposite ones:
        sqrt(n) away, which is at most 2, or n away in the Manhattan metric.
        """
        return 2 if self.name in ("euclidean", "chebyshev") else dimensions


class Point(NamedTuple):
    measure: Value
    offset: Vector  # from the sample
    key: Value


@function
def _feature_offset(key: Value, centre: Vector, spread: Value) -> Vector:
    """A cell's point, scattered around the cell's centre."""
    return tuple(x + signed_integer(key, axis) * spread for axis, x in enumerate(centre))


class Neighbourhood:
    def __init__(self, p: Vector, lattice: Lattice, metric: Metric, jitter: Value) -> None:
        self.lattice, self.metric = lattice, metric
        self.cell, inside = split(p, lattice.origin)
        self.centre = named("own", tuple(0.5 - x for x in inside))
        self.spread = named("spread", jitter * 2.0**-32)

    def scan(
        self,
        reach: int,
        state: State,
        visit: Callable[[State, Point], State],
        limit: Callable[[State], Value] | None = None,
        skip_adjacent: bool = False,
    ) -> State:
        """Visit the cells within `reach` in rising order, but no row whose points must measure `limit` or more.

        With `skip_adjacent`, the cells within a reach of 1 are left out, and each other one is tested by itself.
        """

        def along(axis: int, state: State, keys: Vector, centre: Vector, is_outer: Value) -> State:
            name = "xyzw"[axis]

            def body(index: Value, state: State) -> State:
                step = named(f"step_{name}", index - reach)
                centres = (named(f"centre_{name}", self.centre[axis] + to_float(step)), *centre)
                outer = is_outer | (step * step > 1)

                def enter(state: State) -> State:
                    key = named(f"key_{name}", join((*keys, axis_key(self.lattice, axis, self.cell[axis], step))))
                    if axis > 0:
                        return along(axis - 1, state, (key,), centres, outer)
                    offset = named("offset", _feature_offset(key, centres, self.spread))
                    return visit(state, Point(named("measure", self.metric.measure(offset[::-1])), offset, key))

                if limit is None or (axis == 0 and not skip_adjacent):
                    return enter(state)
                gaps = tuple(maximum(abs(x) - 0.5, 0.0) for x in centres[::-1])
                in_reach = self.metric.measure(gaps) < limit(state)
                return when(in_reach & outer if axis == 0 else in_reach, enter, state)

            return loop(2 * reach + 1, body, state, counter=f"i{name}")

        return along(len(self.cell) - 1, state, (), (), constant(False))

    def reaches_outer_cells(self, limit: Value) -> Value:
        """Whether a point beyond the adjacent cells could measure less than the limit."""
        outer_gap = named("outer_gap", reduce(minimum, (1.5 - abs(x) for x in self.centre)))
        return self.metric.measure((outer_gap,)) < limit

    def search(
        self, start: Callable[[Value], State], visit: Callable[[State, Point], State], limit: Callable[[State], Value]
    ) -> State:
        """Scan the adjacent cells, and scan again more widely in the rare case that a further one could win.

        `start(bound)` is the state before any visit, given that nothing from `bound` on matters.
        """
        near = self.scan(1, start(constant(FAR)), visit)

        def widen(state: State) -> State:
            # The margin lets the points that set the limit be found again.
            again = start(named("bound", limit(state) * 1.001))
            return self.scan(self.metric.reach(len(self.cell)), again, visit, limit)

        return when(self.reaches_outer_cells(limit(near)), widen, near)
