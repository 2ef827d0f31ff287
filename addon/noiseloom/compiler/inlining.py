"""Flatten a function for a back end that wants few calls or none, folding constants across them."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache

from . import tracing
from .ir import Function, Value, Vector, apply, constant
from .ops import Type

# (the value, its rebuilt arguments) -> the same thing in other operations
Expansion = Callable[[Value, Sequence[Value]], Value | Vector]

# Short counted loops are cheaper written out, up to this many operations in all.
UNROLLED_STEPS, UNROLLED_SIZE = 3, 1500
SHARED_SIZE = 120  # operations, from which a call costs little beside the work

_ALWAYS: dict[str, Expansion] = {
    "named": lambda _, args: args[0],
    "within": lambda _, args: args[0],
    "mix": lambda _, args: args[0] + args[2] * (args[1] - args[0]),
}


def inline(function: Function, expansions: Mapping[str, Expansion], shared: Collection[Function] = ()) -> Function:
    """The `shared` functions are flattened too, but stay calls."""
    rules = {**_ALWAYS, **expansions}

    def step(value: Value, args: list[Value]) -> Value | Sequence[Value]:
        if value.op not in ("call", "loop", "when"):
            return rules.get(value.op, tracing.rebuild)(value, args)
        body: Function = value.detail
        if value.op == "call":
            # No product fuses across a call, so that the bits are the same whether or not it stays one.
            return tracing.call(flat(body), args) if body in shared else _sealed(body.interpret(_sealed(args), step))
        control, state, inputs = body.split(args)
        if value.op == "loop" and _is_short(control, body):
            for index in range(control.detail):
                state = body.interpret([constant(index), *state, *inputs], step)
            return state
        labelled = list(zip(body.result_names, state, strict=True))
        return tracing.reenter(value, control, labelled, inputs, lambda inner: body.interpret(inner, step))

    @cache
    def flat(whole: Function) -> Function:
        def body(args: Vector) -> tracing.Labelled:
            return list(zip(whole.result_names, whole.interpret(args, step), strict=True))

        return tracing.retrace(whole, whole.name, body)

    return flat(function)


def _sealed(values: Sequence[Value]) -> list[Value]:
    return [apply("rounded", value) if value.op == "mul" and value.type is Type.FLOAT else value for value in values]


def worth_sharing(function: Function) -> set[Function]:
    """The large functions that are called from several places."""
    places: Counter[Function] = Counter()
    waiting = [function]
    while waiting:
        for value in waiting.pop().schedule:
            if isinstance(value.detail, Function):
                if value.detail not in places:
                    waiting.append(value.detail)
                places[value.detail] += value.op == "call"
    return {callee for callee, count in places.items() if count > 1 and size(callee) >= SHARED_SIZE}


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
