"""Decide which products fuse with the sum after them.

LLVM would decide by where the two end up. Settling it first gives a sample the same bits however it is hoisted.
"""

from dataclasses import replace
from functools import lru_cache

from ...compiler.ir import Function, Value, in_order, node
from ...compiler.ops import Type

# (the sum, the product's position in it) -> an operation on the two factors and the other term
_FUSED = {("add", 1): "mul_add", ("add", 0): "mul_add", ("sub", 1): "sub_mul", ("sub", 0): "mul_sub"}


@lru_cache(maxsize=16)  # a shared function is met at each of its calls
def fuse(function: Function) -> Function:
    """A product fuses unless it is marked as `rounded`, or its floor is taken, which x - floor(x) relies on.

    Who else reads it must not matter: derivatives add readers, and a value is the same with or without them.
    """
    floored = {value.args[0] for value in function.schedule if value.op == "floor"}
    new: dict[Value, Value] = {}
    for value in function.schedule:
        op, args = value.op, [new[arg] for arg in value.args]
        for side in (1, 0) if op in ("add", "sub") and value.type is Type.FLOAT else ():
            if value.args[side].op == "mul" and value.args[side] not in floored:
                op, args = _FUSED[op, side], [*new[value.args[side]].args, args[1 - side]]
                break
        detail = fuse(value.detail) if isinstance(value.detail, Function) else value.detail
        new[value] = args[0] if op == "rounded" else node(op, value.type, args, detail)
    results = tuple(new[result] for result in function.results)
    needed = in_order(results)
    return replace(function, results=results, schedule=tuple(v for v in dict.fromkeys(new.values()) if v in needed))
