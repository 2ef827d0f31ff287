"""Functions that a shader calls in place of an operation."""

import math
from functools import partial

from ...compiler.ir import Value
from ...compiler.language import clamp, define, floor, maximum, named
from ...compiler.series import remainder, series

# GLSL has `precise` only from 4.0 and ES 3.2 on, but no compiler can see through this comparison.
ROUNDED, *_ = define(
    "rounded",
    lambda product: maximum(product, -3e38),
    "Keeps a product from fusing with the sum after it, so that it rounds as on the CPU.",
    product=0.0,
)


def _sine(quarter_turns: int, angle: Value) -> Value:
    """With no choices in it: browsers turn those into branches, which are slow to compile."""
    halves = named("half_turns", floor(angle * (1 / math.pi) + (quarter_turns + 1) / 2))
    rest = named("rest", clamp(remainder(angle, halves - quarter_turns / 2, math.pi), -2.0, 2.0))
    taylor = [(-1) ** k / math.factorial(2 * k + 1) for k in range(7)]
    return rest * series(rest * rest, taylor) * (1.0 - 2.0 * (halves - 2.0 * floor(halves * 0.5)))


_COARSE = "WebGL promises no precision for the built-in one, and some renderers give under four digits."
SINE = define("sin", partial(_sine, 0), _COARSE, angle=0.0)[0]
COSINE = define("cos", partial(_sine, 1), _COARSE, angle=0.0)[0]
