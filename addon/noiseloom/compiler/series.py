"""The parts of elementary functions, for targets whose own are missing or coarse."""

from collections.abc import Sequence
from functools import reduce

from .ir import Value


def series(x: Value, coefficients: Sequence[float]) -> Value:
    return reduce(lambda tail, c: tail * x + c, reversed(coefficients[:-2]), x * coefficients[-1] + coefficients[-2])


def remainder(x: Value, count: Value, step: float) -> Value:
    """x - count * step, with the step split in three so that the leading products are exact."""
    coarse = round(step * 2**7) / 2**7
    fine = round((step - coarse) * 2**18) / 2**18
    return x - count * coarse - count * fine - count * (step - coarse - fine)
