"""The parts of elementary functions, for targets whose own are missing or coarse."""

import math
from collections.abc import Sequence
from functools import reduce

from .ir import Value
from .language import maximum, select, sqrt

# Abramowitz and Stegun 4.4.46: acos(x) = sqrt(1 - x) times this polynomial, within 2e-8 on 0..1.
_ARC_COSINE = (
    *(1.570796305, -0.2145988016, 0.0889789874, -0.0501743046),
    *(0.030891881, -0.0170881256, 0.0066700901, -0.0012624911),
)


def series(x: Value, coefficients: Sequence[float]) -> Value:
    return reduce(lambda tail, c: tail * x + c, reversed(coefficients[:-2]), x * coefficients[-1] + coefficients[-2])


def arc_cosine(x: Value, gap: Value | None = None) -> Value:
    """`gap` is 1 - |x|, from a caller that knows more of its digits."""
    angle = sqrt(maximum(1.0 - abs(x), 0.0) if gap is None else gap) * series(abs(x), _ARC_COSINE)
    return select(x < 0.0, math.pi - angle, angle)


def remainder(x: Value, count: Value, step: float) -> Value:
    """x - count * step, with the step split in three so that the leading products are exact."""
    coarse = round(step * 2**7) / 2**7
    fine = round((step - coarse) * 2**18) / 2**18
    return x - count * coarse - count * fine - count * (step - coarse - fine)
