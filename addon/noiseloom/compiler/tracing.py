"""Turn Python code into functions, and build the values that hold functions: calls, loops and guards."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count

from .ir import Function, Value, Vector, constant, in_order, node, simplified, tape
from .ops import Type

Labelled = Sequence[tuple[str, Value]]
_scopes = count(1)  # an inner trace starts later, and so has a higher number


@contextmanager
def uncollected() -> Iterator[None]:
    """Values form no cycles, but so many new objects make Python search all of its own for some, again and again."""
    with ExitStack() as undo:
        if gc.isenabled():
            gc.disable()
            undo.callback(gc.enable)
        yield


@uncollected()
def trace(
    name: str, signature: Sequence[tuple[str, Type]], body: Callable[[Vector], Labelled], comment: str = ""
) -> tuple[Function, Vector]:
    """Run `body` on placeholders. Return the function and the outer values that it captured.

    Captured values are further parameters. They are the largest expressions that do not depend on
    the function's own arguments, which moves invariant work out of every loop.
    """
    scope = next(_scopes)
    own = tuple(Value("placeholder", type, (), label, scope) for label, type in signature)
    touched: list[Value] = []
    outer_tape = tape.set(touched)
    try:
        labelled = body(own)
        tape.set(None)
        results = [value for _, value in labelled]
        needed = in_order(results, scope)
        order = in_order([*filter(needed.__contains__, dict.fromkeys(touched)), *results], scope)
        captured = tuple(value for value in order if 0 < value.scope < scope)
        closed = {value: node("parameter", value.type, detail=index) for index, value in enumerate(own + captured)}
        parameters = tuple(closed.values())
        for value in order:
            if value not in closed:
                closed[value] = node(value.op, value.type, [closed[arg] for arg in value.args], value.detail)
    finally:
        tape.reset(outer_tape)
    names = tuple(value.detail if value.op in ("placeholder", "named") else "outer" for value in own + captured)
    schedule = tuple(closed[value] for value in order)
    result_names = tuple(label for label, _ in labelled)
    closed_results = tuple(closed[value] for value in results)
    return Function(name, parameters, closed_results, names, result_names, comment, schedule), captured


def retrace(function: Function, name: str, body: Callable[[Vector], Labelled]) -> Function:
    """Trace a new body under the parameters of `function`."""
    signature = [(label, p.type) for label, p in zip(function.parameter_names, function.parameters, strict=True)]
    return trace(name, signature, body, function.comment)[0]


def _results(op: str, function: Function, args: Sequence[Value]) -> Vector:
    whole = node(op, function.results[0].type, args, function)
    return tuple(node("result", result.type, (whole,), index) for index, result in enumerate(function.results))


def call(function: Function, args: Sequence[Value]) -> Vector:
    results = zip(function.results, _results("call", function, args), strict=True)
    return tuple(inner if inner.op == "constant" else outer for inner, outer in results)


def region(
    op: str,
    control: tuple[str, Value],
    state: Labelled,
    inputs: Sequence[Value],
    body: Callable[[Vector], Sequence[Value]],
) -> Vector:
    """A `loop` or a `when`. The body maps (control, *state, *inputs) to the next state.

    Work on `inputs` stays inside the region; other work that the state does not reach moves out.
    """
    labels, initial = [label for label, _ in state], [value for _, value in state]
    if control[1].literal in (0, 1):
        first = constant(0) if op == "loop" else control[1]
        return tuple(body((first, *initial, *inputs)) if control[1].literal else initial)
    varying = list(dict.fromkeys(value for value in inputs if value.scope))

    def traced(args: Vector) -> Labelled:
        carried = args[: 1 + len(state)]
        inner = dict(zip(varying, args[len(carried) :], strict=True))
        return list(zip(labels, body((*carried, *(inner.get(value, value) for value in inputs))), strict=True))

    signature = [(label, value.type) for label, value in (control, *state, *(("outer", v) for v in varying))]
    function, captured = trace(op, signature, traced)
    if [result.type for result in function.results] != [value.type for value in initial]:
        raise TypeError(f"The body of a {op} must return the types that it carries")
    return _results(op, function, (control[1], *initial, *varying, *captured))


def reenter(
    value: Value, control: Value, state: Labelled, inputs: Sequence[Value], body: Callable[[Vector], Sequence[Value]]
) -> Vector:
    """Rebuild the region `value` around a new body: a loop sheds its invariant work, a guard keeps all of it."""
    labelled = (value.detail.parameter_names[0], control)
    if value.op == "when":
        return region("when", labelled, state, inputs, body)
    return region("loop", labelled, state, (), lambda args: body((*args, *inputs)))


def rebuild(value: Value, args: Sequence[Value]) -> Value | Vector:
    """Trace a primitive, a constant or a lookup again, on other arguments."""
    if value.op == "constant":
        return value
    if value.op == "lookup":
        row: Vector = value.detail[args[0]]
        return row
    return simplified(value.op, value.type, args, value.detail)
