"""Negate floats by a mask of their sign bit, and do it as seldom as possible."""

from collections import Counter
from functools import lru_cache

from ...compiler.ir import Function, Value, node


def flipped(x: Value, signs: Value) -> Value:
    """-x where `signs` is negative."""
    return x if signs.literal == 0 else node("flip", x.type, (x, signs & 1 << 31))


@lru_cache(maxsize=16)  # a shared function is met at each of its calls
def delay_flips(function: Function) -> Function:
    """Flip a fused dot product once, and not each entry of a vector that nothing else reads."""
    readers = Counter([*function.results, *(arg for value in function.schedule for arg in value.args)])

    def rewrite(value: Value, args: list[Value]) -> Value:
        signed = args[::2] if value.op in ("mul", "mul_add") else []  # the first factor, and the term
        masks = {arg.args[1] if arg.op == "flip" else None for arg in signed}
        if len(masks) == 1 and (mask := masks.pop()) is not None and all(readers[a] == 1 for a in value.args[::2]):
            args[::2] = [arg.args[0] for arg in signed]
            return node("flip", value.type, (node(value.op, value.type, args), mask))
        detail = delay_flips(value.detail) if isinstance(value.detail, Function) else value.detail
        return node(value.op, value.type, args, detail)

    return function.rewritten(rewrite)
