"""How each shader language spells things."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple

from ...compiler.ir import Function
from ...compiler.ops import Type
from .helpers import COSINE, ROUNDED, SINE
from .text import fixed_point_number, number


class Binding(IntEnum):
    """How tightly an expression holds together. Bit operations share a level, and always get parentheses."""

    CHOICE = 0
    BITS = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    PREFIX = 5
    ATOM = 6


class Spelling(NamedTuple):
    template: str
    binding: Binding = Binding.ATOM
    needs: tuple[int, ...] = (0, 0, 0)  # each operand's least binding without parentheses


def _infix(symbol: str, binding: Binding, operands: Binding | None = None) -> Spelling:
    # Left to right, as traced: float arithmetic is not associative.
    return Spelling(f"{{0}} {symbol} {{1}}", binding, (operands, operands) if operands else (binding, binding + 1))


# Keyed by operation, or by operation and result type.
C_LIKE = {
    "add": _infix("+", Binding.SUM),
    "sub": _infix("-", Binding.SUM),
    "mul": _infix("*", Binding.PRODUCT),
    "div": _infix("/", Binding.PRODUCT),
    "neg": Spelling("-{0}", Binding.PREFIX, (Binding.ATOM,)),
    "not": Spelling("!{0}", Binding.PREFIX, (Binding.ATOM,)),
    "less": _infix("<", Binding.COMPARISON, Binding.SUM),
    "less_equal": _infix("<=", Binding.COMPARISON, Binding.SUM),
    "greater": _infix(">", Binding.COMPARISON, Binding.SUM),
    "greater_equal": _infix(">=", Binding.COMPARISON, Binding.SUM),
    "equal": _infix("==", Binding.COMPARISON, Binding.SUM),
    "and BOOL": _infix("&&", Binding.BITS, Binding.COMPARISON),
    "or BOOL": _infix("||", Binding.BITS, Binding.COMPARISON),
    "and": _infix("&", Binding.BITS, Binding.PREFIX),
    "or": _infix("|", Binding.BITS, Binding.PREFIX),
    "xor": _infix("^", Binding.BITS, Binding.PREFIX),
    "shift_left": _infix("<<", Binding.BITS, Binding.PREFIX),
    "shift_right": _infix(">>", Binding.BITS, Binding.PREFIX),
    "select": Spelling("{0} ? {1} : {2}", Binding.CHOICE, (Binding.BITS,) * 3),
    # GLSL leaves % undefined for negative operands.
    "mod": Spelling("{0} < 0 ? {1} - 1 - ~{0} % {1} : {0} % {1}", Binding.CHOICE, (Binding.ATOM,) * 2),
    "min": Spelling("min({0}, {1})"),
    "max": Spelling("max({0}, {1})"),
    "mix": Spelling("mix({0}, {1}, {2})"),
    **{name: Spelling(name + "({0})") for name in ("abs", "floor", "sqrt", "exp", "log", "sin", "cos")},
    "to_int": Spelling("int({0})"),
    "to_float": Spelling("float({0})"),
}


@dataclass(frozen=True)
class Dialect:
    types: Mapping[Type, str]
    spellings: Mapping[str, Spelling]
    booleans: tuple[str, str]
    output_qualifier: str
    # Vector types by element, for tables at file scope. Without them tables are flat and local to a function.
    vectors: Mapping[Type, str] | None
    array: tuple[str, str]  # before and after a table's entries
    number: Callable[[float, Type], str] = number
    helpers: Mapping[str, Function] = field(default_factory=lambda: {"rounded": ROUNDED})  # by operation

    def spelling(self, op: str, type: Type) -> Spelling:
        return self.spellings.get(f"{op} {type.name}", self.spellings[op])


GLSL = Dialect(
    types={Type.FLOAT: "float", Type.INT: "int", Type.BOOL: "bool"},
    spellings=C_LIKE,
    booleans=("false", "true"),
    output_qualifier="out",
    vectors={Type.FLOAT: "vec", Type.INT: "ivec"},
    array=("const {type} {name}[{length}] = {type}[{length}](", ");"),
)
WEBGL = replace(GLSL, helpers={**GLSL.helpers, "sin": SINE, "cos": COSINE})
# Godot writes a shader out again for the driver, with its numbers in fixed point.
GODOT = replace(GLSL, array=("const {type} {name}[{length}] = {{", "};"), number=fixed_point_number)
HLSL = replace(
    GLSL,
    spellings=C_LIKE | {"mix": Spelling("lerp({0}, {1}, {2})")},
    vectors={Type.FLOAT: "float", Type.INT: "int"},
    array=("static const {type} {name}[{length}] = {{", "};"),
)
OSL = Dialect(
    types={Type.FLOAT: "float", Type.INT: "int", Type.BOOL: "int"},
    spellings=C_LIKE,
    booleans=("0", "1"),
    output_qualifier="output",
    vectors=None,
    array=("{type} {name}[{length}] = {{", "};"),
)
