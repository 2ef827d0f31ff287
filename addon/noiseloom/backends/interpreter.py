"""The reference back end: one NumPy call per operation, on chunks that fit the cache."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler.inlining import inline
from ..compiler.ir import Function, Settings, Table, Value
from ..compiler.ops import OPS
from ..compiler.pruning import prune

CHUNK = 16384


def run(
    function: Function, settings: Settings, inputs: Sequence[NDArray[Any]], outputs: Sequence[NDArray[Any]]
) -> None:
    flat = _flattened(function)
    interpreter = _Interpreter({table: list(table.rows(settings).T.copy()) for table in flat.tables})
    rows, columns, _ = outputs[0].shape
    chunk_rows = max(CHUNK // columns, 1)
    with np.errstate(all="ignore"):  # integers wrap, and both sides of a select are computed
        for top in range(0, rows, chunk_rows):
            for left in range(0, columns, CHUNK):
                window = slice(top, top + chunk_rows), slice(left, left + CHUNK)
                arguments = [plane.copy() for array in inputs for plane in _planes(array, window)]
                results = flat.interpret(arguments, interpreter.step)
                targets = [plane for array in outputs for plane in _planes(array, window)]
                for target, result in zip(targets, results, strict=True):
                    target[...] = result


@lru_cache(maxsize=64)
def _flattened(function: Function) -> Function:
    return prune(inline(function, {"rounded": lambda _, args: args[0]}))


def _planes(array: NDArray[Any], window: tuple[slice, slice]) -> NDArray[Any]:
    # A shared row or column stays one: broadcasting then does work on it only once.
    rows, columns = (part if size > 1 else slice(None) for part, size in zip(window, array.shape, strict=False))
    return array[rows, columns].transpose(2, 0, 1)


class _Interpreter:
    def __init__(self, columns: dict[Table, list[NDArray[Any]]]) -> None:
        self.columns = columns

    def step(self, value: Value, args: list[Any]) -> Any:
        if value.op in OPS:
            return OPS[value.op].meaning(*args)
        if value.op == "constant":
            return value.type.dtype(value.detail)
        if value.op == "lookup":
            index = (args[0] & (value.detail.length - 1) if value.detail.cyclic else args[0]).astype(np.intp)
            return [column.take(index, mode="clip") for column in self.columns[value.detail]]
        body: Function = value.detail
        control, state, inputs = body.split(args)
        if value.op == "when":
            return self.where_needed(body, args) if control.any() else state
        for index in np.arange(control, dtype=np.int32):
            state = body.interpret([index, *state, *inputs], self.step)
        return state

    def where_needed(self, body: Function, args: list[Any]) -> list[NDArray[Any]]:
        """Run a guarded block on just the samples that need it."""
        shape = np.broadcast_shapes((1,), *(arg.shape for arg in args))
        needed = np.nonzero(np.broadcast_to(args[0], shape))
        results = body.interpret([np.broadcast_to(a, shape)[needed] if a.ndim else a for a in args], self.step)
        state = [np.broadcast_to(before, shape).copy() for before in args[1 : 1 + len(results)]]
        for array, result in zip(state, results, strict=True):
            array[needed] = result
        return state
