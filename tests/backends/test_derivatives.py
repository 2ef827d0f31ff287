"""Derivatives of the first three orders, on every target, against differences in float64."""

import numpy as np
import pytest
from hypothesis import given, settings

import graphs
from noiseloom.compiler.derivatives import RULES, gradient_function
from noiseloom.compiler.language import dot, maximum, minimum, power, rounded, sqrt, with_gradient, within
from noiseloom.compiler.ops import OPS
from targets import TARGETS, evaluate, run

X, Y = np.random.default_rng(0).uniform(0.3, 1.2, (2, 40)).astype(np.float32)


def guarded_loop(m, x, y):
    def step(i, s):
        return m.when(y < 5.0, lambda t: (t[0] + m.sin(t[1]) * m.entry(i), t[1] * y), s)

    return m.loop(4, step, (x * 0.0, x))[0]


# Smooth where X and Y lie.
FIELDS = {
    "rational": lambda m, x, y: (x * x * y - x) / (x + y * y),
    "transcendental": lambda m, x, y: m.exp(-x * y) * m.log(x + y) + m.sin(x) * m.cos(x * y) + m.sqrt(x + y * x),
    "piecewise": lambda m, x, y: m.minimum(x * x * x, y + 9.0) * m.maximum(-y, x * y) * abs(-x) + m.floor(x + 0.75) * x,
    "blend": lambda m, x, y: m.mix(x * y, m.named("wave", m.sin(y)), x * x) * m.select(x < 0.0, y, x),
    "calls": lambda m, x, y: m.call(lambda a, b: m.call(lambda c, d: m.sin(c) * d * y, a * b, a), x, x + y),
    "guarded loop": guarded_loop,
}


def partials(field, axes):
    """The traced field, then its derivative by the first axis, that one's by the second, and so on."""
    fields = [field]
    for axis in axes:
        fields.append(lambda p, last=fields[-1], axis=axis: with_gradient(last, p)[1][axis])
    return lambda *p: tuple(each(p) for each in fields)


def difference(field, axes, p, step):
    if not axes:
        return field(*p)
    nudge = step * np.eye(len(p))[axes[0]][:, None]
    return (difference(field, axes[1:], p + nudge, step) - difference(field, axes[1:], p - nudge, step)) / (2 * step)


def test_every_float_operation_has_a_rule():
    on_floats = {name for name, op in OPS.items() if op.result in "fT" and set(op.operands) & set("fT")}
    assert on_floats - set(RULES) == {"and", "or", "named"}


@pytest.mark.parametrize("name", FIELDS)
@pytest.mark.parametrize("target", TARGETS)
def test_three_orders_match_differences(target, name):
    orders = [(0, 1, 0), (1, 1, 1)]

    def body(*p):
        return tuple(partials(lambda q: FIELDS[name](graphs.TRACED, *q), axes)(*p) for axes in orders)

    results = iter(evaluate(target, body, X, Y))
    for axes in orders:
        for count in range(4):
            expected = difference(
                lambda *p: FIELDS[name](graphs.PLAIN, *p), axes[:count], np.float64([X, Y]), step=2e-4
            )
            np.testing.assert_allclose(next(results), expected, 1e-3, 1e-3, err_msg=f"by {axes[:count]}")


@pytest.mark.parametrize("target", TARGETS)
def test_creases_give_finite_derivatives(target):
    fields = [
        lambda p: sqrt(dot(p, p)),
        lambda p: sqrt(abs(p[0])),
        lambda p: abs(p[0] - p[1]),
        lambda p: minimum(*p) * maximum(*p),
        lambda p: power(abs(p[0]), 0.5),
    ]

    def body(*p):
        # Cycles would turn a NaN into 0, so the test for it runs inside the shader.
        return tuple(abs(x) < 3e38 for field in fields for x in partials(field, (0, 0, 0))(*p))

    assert np.all(evaluate(target, body, [0.0, 1e-7, 1.1e-6, 0.5, 1e-30], [0.0, 0.0, 0.0, 0.5, 1e-30]))


@pytest.mark.parametrize("target", TARGETS)
def test_a_crease_takes_the_slope_of_one_side(target):
    fields = [lambda p: abs(p[0]), lambda p: minimum(p[0], p[0] * 3.0), lambda p: maximum(p[0], p[0] * 3.0)]
    fields += [lambda p: sqrt(p[0] * p[0]), lambda p: within(rounded(p[0] * 5.0), -1.0, 1.0)]
    slopes = evaluate(target, lambda x: tuple(with_gradient(field, (x,))[1] for field in fields), [0.0])
    assert np.ravel(slopes).tolist() == [1, 3, 3, 0, 5]


@pytest.mark.parametrize("target", TARGETS)
def test_gradients_of_random_programs_match_differences(target):
    @settings(max_examples={"numpy": 120, "native": 40, "glsl": 25, "osl": 15}[target])
    @given(graphs.programs)
    def check(program):
        gradients = run(target, gradient_function(graphs.traced(program), (0, 1, 2)), graphs.POINTS.T)[2:5]
        points = graphs.POINTS.T.astype(np.float64)
        expected = [
            difference(lambda *p: graphs.read(program, graphs.PLAIN, p)[0], (axis,), points, step=1e-7)
            for axis in range(3)
        ]
        np.testing.assert_allclose(gradients, expected, 2e-3, 2e-3)

    check()
