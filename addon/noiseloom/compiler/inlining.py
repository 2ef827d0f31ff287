"""Flatten a function for a back end that wants no calls, folding constants across them."""

from collections.abc import Callable, Mapping, Sequence

from . import tracing
from .ir import Function, Value, Vector, constant

# (the value, its rebuilt arguments) -> the same thing in other operations
Expansion = Callable[[Value, Sequence[Value]], Value | Vector]

# Short counted loops are cheaper written out, up to this many operations in all.
UNROLLED_STEPS, UNROLLED_SIZE = 3, 1500

_ALWAYS: dict[str, Expansion] = {
    "named": lambda _, args: args[0],
    "within": lambda _, args: args[0],
    "mix": lambda _, args: args[0] + args[2] * (args[1] - args[0]),
}


def inline(function: Function, expansions: Mapping[str, Expansion]) -> Function:
    rules = {**_ALWAYS, **expansions}

    def step(value: Value, args: list[Value]) -> Value | Sequence[Value]:
        if value.op not in ("call", "loop", "when"):
            return rules.get(value.op, tracing.rebuild)(value, args)
        body: Function = value.detail
        if value.op == "call":
            return body.interpret(args, step)
        control, state, inputs = args[0], args[1 : 1 + len(body.results)], args[1 + len(body.results) :]
        if value.op == "loop" and _is_short(control, body):
            for index in range(control.detail):
                state = body.interpret([constant(index), *state, *inputs], step)
            return state
        labelled = list(zip(body.result_names, state, strict=True))
        return tracing.reenter(value, control, labelled, inputs, lambda inner: body.interpret(inner, step))

    def flat_body(args: Vector) -> tracing.Labelled:
        return list(zip(function.result_names, function.interpret(args, step), strict=True))

    return tracing.retrace(function, function.name, flat_body)


def _is_short(count: Value, body: Function) -> bool:
    return count.literal is not None and count.literal <= UNROLLED_STEPS and count.literal * size(body) <= UNROLLED_SIZE


def size(function: Function) -> int:
    """Roughly the number of operations once inlined."""
    total = 0
    for value in function.schedule:
        if isinstance(value.detail, Function):
            is_unrolled = value.op == "loop" and _is_short(value.args[0], value.detail)
            total += size(value.detail) * (value.args[0].detail if is_unrolled else 1)
        elif value.op not in ("parameter", "constant", "result", "named"):
            total += 1
    return total
