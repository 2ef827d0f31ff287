"""Elementary functions as polynomials, for targets whose own are missing or coarse."""

import math
from collections.abc import Sequence
from functools import reduce

from .ir import Value
from .language import clamp, equal, floor, select, to_int


def series(x: Value, coefficients: Sequence[float]) -> Value:
    return reduce(lambda tail, c: tail * x + c, reversed(coefficients[:-2]), x * coefficients[-1] + coefficients[-2])


def remainder(x: Value, count: Value, step: float) -> Value:
    """x - count * step, with the step split in three so that the leading products are exact."""
    coarse = round(step * 2**7) / 2**7
    fine = round((step - coarse) * 2**18) / 2**18
    return x - count * coarse - count * fine - count * (step - coarse - fine)


def sine_parts(x: Value, quarter_turns: int) -> tuple[Value, Value]:
    """The sine of x plus some quarter turns is the first result, negated if the second has the bit 2."""
    quarters = floor(x * (2 / math.pi) + 0.5)
    rest = clamp(remainder(x, quarters, math.pi / 2), -1.0, 1.0)  # huge angles have no digits left
    taylor = [(-1) ** (k // 2) / math.factorial(k) for k in range(10)]
    sine, cosine = rest * series(rest * rest, taylor[1::2]), series(rest * rest, taylor[::2])
    quadrant = to_int(quarters) + quarter_turns
    return select(equal(quadrant & 1, 0), sine, cosine), quadrant
