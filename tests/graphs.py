"""Random programs for hypothesis, with a plain float64 reading of each that shares nothing with the compiler."""

from types import SimpleNamespace

import numpy as np
from hypothesis import strategies as st

from noiseloom.compiler import language
from noiseloom.compiler.ir import Function, Table

POINTS = np.random.default_rng(0).uniform(-2, 2, (67, 3)).astype(np.float32)
_ENTRIES = np.array([0.5, -1.0, 0.25, 0.75])
_TABLE = Table.of("entries", _ENTRIES)


def _plain_loop(count, body, state):
    for index in range(count):
        state = body(index, state)
    return state


TRACED = SimpleNamespace(
    **{name: getattr(language, name) for name in ("sin", "cos", "exp", "log", "sqrt", "floor", "minimum", "maximum")},
    **{name: getattr(language, name) for name in ("mix", "select", "loop", "when", "named")},
    call=lambda body, a, b: language.outline("part", body, a=a, b=b),
    entry=lambda index: _TABLE[index][0],
)
PLAIN = SimpleNamespace(
    **{name: getattr(np, name) for name in ("sin", "cos", "exp", "log", "sqrt", "floor", "minimum", "maximum")},
    mix=lambda a, b, t: a + t * (b - a),
    select=np.where,
    loop=_plain_loop,
    when=lambda needed, body, state: tuple(np.where(needed, *pair) for pair in zip(body(state), state, strict=True)),
    named=lambda _, value: value,
    call=lambda body, a, b: body(a, b),
    entry=lambda index: _ENTRIES[index % 4],
)

# Each step is continuous, and keeps values and slopes moderate, so that roundings stay small.
_STEPS = {
    "add": lambda m, a, b: (a + b) * 0.5,
    "sub": lambda m, a, b: -0.25 + (a - b) * -0.5,
    "mul": lambda m, a, b: m.sin(a) * b,
    "div": lambda m, a, b: a / (b * b + 1.0),
    "exp": lambda m, a, b: m.exp(-abs(a)) - 0.5,
    "log": lambda m, a, b: m.log(a * a + 1.0) * m.cos(b),
    "sqrt": lambda m, a, b: m.sqrt(a * a + b * b + 0.5) - 1.0,
    "clamp": lambda m, a, b: m.minimum(m.maximum(a, -0.7), 0.9),
    "max": lambda m, a, b: m.maximum(a, b * 0.9 + 0.05),
    "mix": lambda m, a, b: m.mix(a, b, m.cos(a) * 0.5 + 0.5),
    "fold": lambda m, a, b: abs(a + 0.31 - m.floor(a + 0.31) - 0.5),
    "select": lambda m, a, b: m.select(a < 0.13, a - 0.13, (0.13 - a) * m.cos(b)),
    "named": lambda m, a, b: m.named("part", a * -1.0),
}
_PICKS = st.integers(0, 5)
_SIMPLE = st.tuples(st.sampled_from(list(_STEPS)), _PICKS, _PICKS, st.just(()))
_KINDS = st.sampled_from(["loop2", "loop5", "when", "call"])
programs = st.recursive(
    st.lists(_SIMPLE, min_size=1, max_size=5),
    lambda inner: st.lists(_SIMPLE | st.tuples(_KINDS, _PICKS, _PICKS, inner), min_size=2, max_size=4),
    max_leaves=6,
)


def read(program, m, values) -> tuple:
    """The last two values of a program, in the operations `m`. A step picks its operands among the latest values."""
    values = list(values)
    for kind, first, second, inner in program:
        a, b = (values[-1 - pick % len(values)] for pick in (first, second))

        def body(state, inner=inner, outer=tuple(values)):
            return read(inner, m, (*outer, *state))

        if kind in _STEPS:
            values.append(_STEPS[kind](m, a, b))
        elif kind == "call":
            values += m.call(lambda a, b, body=body: body((a, b)), a, b)
        elif kind == "when":  # Where the test flips, the body changes nothing.
            gap = b - a + 0.17

            def guarded(state, body=body, gap=gap):
                return tuple(old + m.sin(new) * gap * 0.5 for old, new in zip(state, body(state), strict=True))

            values += m.when(gap > 0.0, guarded, (a, b))
        else:
            values += m.loop(int(kind[-1]), lambda i, s, body=body: (s[1], body(s)[0] * m.entry(i)), (a, b))
    return values[-1], values[-2]


def traced(program) -> Function:
    return language.define("random", lambda p: read(program, TRACED, p), p=(0.0,) * 3)[0]


def functions() -> st.SearchStrategy[Function]:
    return programs.map(traced)
