"""Identities applied as each operation is traced. They are what makes sparse derivatives cheap."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .ir import Value


def _product(a: Value, b: Value) -> Value | None:
    for factor, other in ((a, b), (b, a)):
        if factor.literal == 0:
            return factor
        if factor.literal == 1:
            return other
        if factor.literal == -1:
            return -other
    return None


def _sum(a: Value, b: Value) -> Value | None:
    if a.literal == 0 or b.literal == 0:
        return b if a.literal == 0 else a
    return a - b.args[0] if b.op == "neg" else None


def _logical(neutral: bool) -> Callable[[Value, Value], Value | None]:
    def rule(a: Value, b: Value) -> Value | None:
        for known, other in ((a, b), (b, a)):
            if isinstance(known.literal, bool):
                return other if known.literal == neutral else known
        return None

    return rule


def _selection(test: Value, yes: Value, no: Value) -> Value | None:
    if test.literal is not None:
        return yes if test.literal else no
    return yes if yes is no else None


# Each rule returns a simpler equal value, or None.
RULES: dict[str, Callable[..., Value | None]] = {
    "add": _sum,
    "sub": lambda a, b: a if b.literal == 0 else -b if a.literal == 0 else None,
    "mul": _product,
    "neg": lambda a: a.args[0] if a.op == "neg" else None,
    "div": lambda a, b: a if a.literal == 0 or b.literal == 1 else None,
    "mix": lambda a, b, t: a if a is b or t.literal == 0 else b if t.literal == 1 else None,
    "select": _selection,
    "and": _logical(neutral=True),
    "or": _logical(neutral=False),
    "xor": lambda a, b: b if a.literal == 0 else a if b.literal == 0 else None,
    "shift_left": lambda a, b: a if b.literal == 0 else None,
    "rounded": lambda a: None if a.op == "mul" else a,
    "named": lambda a: a if a.op in ("named", "placeholder") else None,
}
