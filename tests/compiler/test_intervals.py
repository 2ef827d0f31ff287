import math

import numpy as np
import pytest
from hypothesis import given, settings

import graphs
from noiseloom.compiler.intervals import bounds
from noiseloom.compiler.ir import Table, constant
from noiseloom.compiler.language import clamp, define, loop, mix, outline, select, to_int, when, within
from targets import run

WEIGHTS = Table.of("weights", [0.5, -0.25, 2.0, 1.0])


def unit(x):
    return clamp(x, -1.0, 1.0)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda x, y: x + y, (-math.inf, math.inf)),
        (lambda x, y: x * unit(y), (-math.inf, math.inf)),
        (lambda x, y: abs(x), (0, math.inf)),
        (lambda x, y: unit(x) * 3.0 - unit(y), (-4, 4)),
        (lambda x, y: -abs(unit(x) + 0.5), (-1.5, 0)),
        (lambda x, y: unit(x) / clamp(y, 2.0, 4.0), (-0.5, 0.5)),
        (lambda x, y: 1.0 / unit(y), (-math.inf, math.inf)),
        (lambda x, y: mix(unit(x), 3.0, clamp(y, 0.0, 1.0)), (-1, 3)),
        (lambda x, y: select(x < y, unit(x), 5.0), (-1, 5)),
        (lambda x, y: within(x / y, 2.0, 3.0), (2, 3)),
        (lambda x, y: WEIGHTS[to_int(x)][0], (-0.25, 2)),
        (lambda x, y: outline("twice", lambda t: t * 2.0, t=unit(x)), (-2, 2)),
        (lambda x, y: loop(3, lambda i, s: s + WEIGHTS[i][0] * unit(x), constant(0.0)), (-2.75, 2.75)),
        (lambda x, y: when(x < y, lambda s: s + y, unit(x)), (-math.inf, math.inf)),
    ],
)
def test_bounds_are_tight_and_round_outward(body, expected):
    low, high = bounds(define("bounded", body, x=0.0, y=0.0)[0])
    assert (low, high) == pytest.approx(expected, abs=1e-5)
    assert low <= expected[0]
    assert high >= expected[1]


@settings(max_examples=150)
@given(graphs.functions())
def test_no_value_leaves_the_bounds(function):
    low, high = bounds(function)
    values = run("numpy", function, graphs.POINTS.T)[0].astype(np.float64)
    assert low <= values.min() <= values.max() <= high
