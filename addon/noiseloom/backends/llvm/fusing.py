"""Decide which products fuse with the sum after them.

LLVM would decide by where the two end up. Settling it first gives a sample the same bits however it is hoisted.
"""

from functools import lru_cache

from ...compiler.ir import Function, Value, node
from ...compiler.ops import Type

# (the sum, the product's position in it) -> an operation on the two factors and the other term
_FUSED = {("add", 1): "mul_add", ("add", 0): "mul_add", ("sub", 1): "sub_mul", ("sub", 0): "mul_sub"}


@lru_cache(maxsize=16)  # a shared function is met at each of its calls
def fuse(function: Function) -> Function:
    """A product fuses unless it is marked as `rounded`, or its floor is taken, which x - floor(x) relies on.

    Who else reads it must not matter: derivatives add readers, and a value is the same with or without them.
    """
    floored = {value.args[0] for value in function.schedule if value.op == "floor"}

    def rewrite(value: Value, args: list[Value]) -> Value:
        for side in (1, 0) if value.op in ("add", "sub") and value.type is Type.FLOAT else ():
            if value.args[side].op == "mul" and value.args[side] not in floored:
                return node(_FUSED[value.op, side], value.type, (*args[side].args, args[1 - side]))
        detail = fuse(value.detail) if isinstance(value.detail, Function) else value.detail
        return args[0] if value.op == "rounded" else node(value.op, value.type, args, detail)

    return function.rewritten(rewrite)
