"""Interval arithmetic: a range that a function's result never leaves, whatever its arguments."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import product
from operator import add, mul, sub, truediv

from .ir import Function, Settings, Value, node
from .ops import Type

Interval = tuple[float, float]
ANYTHING: Interval = (-math.inf, math.inf)
_ROUNDING = 2.0**-22  # covers float32 rounding, fused or not
_SERIES_ERROR = 2e-5  # of exp and log, on a GPU too


def _corners(operation: Callable[..., float], slack: float = _ROUNDING) -> Callable[..., Interval]:
    """For an operation that is monotonic in each operand."""

    def rule(*operands: Interval) -> Interval:
        ends = [operation(*corner) for corner in product(*operands)]
        if any(map(math.isnan, ends)):
            return ANYTHING
        return min(ends) * (1 - math.copysign(slack, min(ends))), max(ends) * (1 + math.copysign(slack, max(ends)))

    return rule


def _mix(a: Interval, b: Interval, t: Interval) -> Interval:
    low, high = _corners(lambda a, b, t: a + t * (b - a))(a, b, t)
    slack = 2 * _ROUNDING * max(map(abs, a + b))  # the difference rounds at the size of the larger end
    return low - slack, high + slack


_RULES: dict[str, Callable[..., Interval]] = {
    "add": _corners(add),
    "sub": _corners(sub),
    "mul": _corners(mul),
    "neg": lambda a: (-a[1], -a[0]),
    "div": lambda a, b: ANYTHING if b[0] <= 0 <= b[1] else _corners(truediv)(a, b),
    "min": _corners(min, slack=0),
    "max": _corners(max, slack=0),
    "mix": _mix,
    "abs": lambda a: (max(a[0], -a[1], 0), max(-a[0], a[1])),
    "select": lambda _, a, b: (min(a[0], b[0]), max(a[1], b[1])),
    "floor": _corners(lambda a: a // 1, slack=0),
    "exp": _corners(lambda a: math.exp(a) if a < 700 else math.inf, slack=_SERIES_ERROR),
    "log": lambda a: ANYTHING if a[0] <= 0 else (math.log(a[0]) - _SERIES_ERROR, math.log(a[1]) + _SERIES_ERROR),
    "to_float": lambda a: a,
    "rounded": lambda a: a,
    "named": lambda a: a,
    "within": lambda low, high: (low[0], high[1]),
}


def bounds(function: Function, settings: Settings | None = None) -> Interval:
    """The range of the first result. Its loop counts must be constants or settings."""
    low, high = _run(function, [ANYTHING] * len(function.parameters), settings)[0]
    return float(low), float(high)


def _run(function: Function, args: Sequence[Interval], settings: Settings | None) -> list[Interval]:
    return _up_to_promises(function).interpret(args, partial(_step, settings))


@lru_cache(maxsize=512)
def _up_to_promises(function: Function) -> Function:
    """Whatever stands behind a promise is cut off unread."""
    return function.rewritten(lambda v, args: node(v.op, v.type, args[1:] if v.op == "within" else args, v.detail))


def _step(settings: Settings | None, value: Value, args: list[Interval]) -> Interval | Sequence[Interval]:
    if value.op == "constant":
        return value.detail, value.detail
    if value.op == "lookup":
        rows = value.detail.rows(settings)
        rows = rows[[int(args[0][0]) % len(rows)]] if args[0][0] == args[0][1] else rows
        return [(column.min().item(), column.max().item()) for column in rows.T]
    if value.op == "call":
        return _run(value.detail, args, settings)
    if value.op in ("loop", "when"):
        body: Function = value.detail
        (fewest, most), state, inputs = body.split(args)
        if value.op == "when" or fewest != most:
            return [ANYTHING] * len(state)
        for index in range(int(fewest)):
            state = _run(body, [(index, index), *state, *inputs], settings)
        return state
    return _RULES[value.op](*args) if value.op in _RULES and value.type is Type.FLOAT else ANYTHING
