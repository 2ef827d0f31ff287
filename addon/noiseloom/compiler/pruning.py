"""Remove what nothing reads across calls and regions: parameters, carried state and constant outputs."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from .ir import Function, Value, node


class _Pruned(NamedTuple):
    function: Function
    parameters: tuple[int, ...]  # the positions that were kept
    results: tuple[int, ...]


def prune(function: Function) -> Function:
    """The function itself keeps all its parameters and results."""
    return _keep(function, tuple(range(len(function.results))), range(len(function.parameters))).function


def _callee(function: Function) -> _Pruned:
    # A caller already holds the constants. All other results stay, so that every call is to one function.
    return _keep(function, tuple(k for k, result in enumerate(function.results) if result.op != "constant"), ())


def _region(body: Function, wanted: Collection[int]) -> _Pruned:
    """State is needed if it is wanted afterwards, or read on the way to state that is needed."""
    state = tuple(sorted(wanted))
    pruned = _keep(body, state, (0, *(1 + k for k in state)))
    read = [position - 1 for position in pruned.parameters if 1 <= position <= len(body.results)]
    return pruned if len(read) == len(state) else _region(body, read)


@lru_cache(maxsize=512)
def _keep(function: Function, results: tuple[int, ...], parameters: Collection[int]) -> _Pruned:
    live = {function.results[k] for k in results} | {function.parameters[k] for k in parameters}
    wanted: defaultdict[Value, set[int]] = defaultdict(set)
    inner: dict[Value, _Pruned] = {}
    for value in filter(live.__contains__, reversed(function.schedule)):
        if value.op == "result":
            wanted[value.args[0]].add(value.detail)
        if isinstance(value.detail, Function):
            inner[value] = _callee(value.detail) if value.op == "call" else _region(value.detail, wanted[value])
            live.update(value.args[k] for k in inner[value].parameters)
        else:
            live.update(value.args)

    kept = tuple(k for k, parameter in enumerate(function.parameters) if parameter in live)
    new = {function.parameters[k]: node("parameter", function.parameters[k].type, (), n) for n, k in enumerate(kept)}
    schedule = list(filter(live.__contains__, function.schedule))
    for value in schedule:
        args, detail = value.args, value.detail
        if value in inner:
            args, detail = tuple(args[k] for k in inner[value].parameters), inner[value].function
        elif value.op == "result" and args[0] in inner:
            detail = inner[args[0]].results.index(detail)
        if value.op != "parameter":
            new[value] = node(value.op, value.type, [new[arg] for arg in args], detail)
    smaller = Function(
        function.name,
        tuple(new[function.parameters[k]] for k in kept),
        tuple(new[function.results[k]] for k in results),
        tuple(function.parameter_names[k] for k in kept),
        tuple(function.result_names[k] for k in results),
        function.comment,
        tuple(dict.fromkeys(new[value] for value in schedule)),
    )
    return _Pruned(smaller, kept, results)
