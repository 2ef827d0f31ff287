"""Operations that have no vector instruction, written in those that do."""

import math
from functools import partial

from ...compiler.inlining import Expansion
from ...compiler.ir import Value, apply
from ...compiler.language import clamp, equal, floor, select, to_float, to_int
from ...compiler.series import remainder, series
from .lookups import lookup
from .processors import Processor
from .signs import flipped

_to_bits, _from_bits = partial(apply, "to_bits"), partial(apply, "from_bits")
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127


def _exp(x: Value) -> Value:
    x = clamp(x, -87.0, 88.0)
    doublings = floor(x * (1 / math.log(2)) + 0.5)
    rest = series(remainder(x, doublings, math.log(2)), [1 / math.factorial(k) for k in range(8)])
    return rest * _from_bits((to_int(doublings) + _EXPONENT_BIAS) << _MANTISSA_BITS)


def _log(x: Value) -> Value:
    doublings = (_to_bits(x) - _to_bits(math.sqrt(0.5))) >> _MANTISSA_BITS
    rest = _from_bits(_to_bits(x) - (doublings << _MANTISSA_BITS))
    ratio = (rest - 1.0) / (rest + 1.0)
    return ratio * series(ratio * ratio, [2 / k for k in range(1, 11, 2)]) + to_float(doublings) * math.log(2)


def _sine(x: Value, quarter_turns: int) -> Value:
    quarters = floor(x * (2 / math.pi) + 0.5)
    rest = clamp(remainder(x, quarters, math.pi / 2), -1.0, 1.0)  # huge angles have no digits left
    taylor = [(-1) ** (k // 2) / math.factorial(k) for k in range(10)]
    sine, cosine = rest * series(rest * rest, taylor[1::2]), series(rest * rest, taylor[::2])
    quadrant = to_int(quarters) + quarter_turns
    return flipped(select(equal(quadrant & 1, 0), sine, cosine), quadrant << 30)


def expansions(processor: Processor) -> dict[str, Expansion]:
    return {
        "exp": lambda _, args: _exp(args[0]),
        "log": lambda _, args: _log(args[0]),
        "sin": lambda _, args: _sine(args[0], quarter_turns=0),
        "cos": lambda _, args: _sine(args[0], quarter_turns=1),
        "lookup": partial(lookup, processor),
    }
