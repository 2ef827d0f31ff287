"""Functions that a shader calls in place of an operation."""

from functools import partial

from ...compiler.ir import Value
from ...compiler.language import define, equal, maximum, select
from ...compiler.series import sine_parts

# GLSL has `precise` only from 4.0 and ES 3.2 on, but no compiler can see through this comparison.
ROUNDED, *_ = define(
    "rounded",
    lambda product: maximum(product, -3e38),
    "Keeps a product from fusing with the sum after it, so that it rounds as on the CPU.",
    product=0.0,
)


def _sine(quarter_turns: int, angle: Value) -> Value:
    size, quadrant = sine_parts(angle, quarter_turns)
    return select(equal(quadrant & 2, 0), size, -size)


_COARSE = "WebGL promises no precision for the built-in one, and some renderers give under four digits."
SINE, *_ = define("sin", partial(_sine, 0), _COARSE, angle=0.0)
COSINE, *_ = define("cos", partial(_sine, 1), _COARSE, angle=0.0)
