"""Run a traced function over arrays, on the back end of choice."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..compiler.ir import Function, Settings
from . import interpreter

BACKENDS = ("native", "numpy")
# One of those, None for the faster, or a function that takes the first four arguments of `evaluate`.
Backend: TypeAlias = str | Callable[[Function, Settings, Sequence[NDArray[Any]], Sequence[NDArray[Any]]], None] | None


@cache
def native_fault() -> str | None:
    """Why machine code cannot run here, as one line, or None if it can. The first call loads llvmlite."""
    try:
        from .llvm import processors

        processors.check_host()
    except (ImportError, OSError, RuntimeError, AttributeError) as error:  # absent, or for another system or version
        # llvmlite's own message is a list of guesses. The system's, which it was raised from, has the cause.
        cause = error.__context__ if isinstance(error.__context__, OSError) else error
        return " ".join(str(cause).split()) or type(cause).__name__
    return None


def fastest_backend() -> str:
    return "native" if native_fault() is None else "numpy"


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def evaluate(
    function: Function,
    settings: Settings,
    inputs: Sequence[NDArray[Any]],
    outputs: Sequence[NDArray[Any]],
    backend: Backend = None,
    threads: int | None = None,
) -> None:
    """Fill `outputs` with the function's results.

    Every array is contiguous, of 32-bit numbers, and shaped (rows, columns, width). Side by side the
    inputs give the parameters and the outputs take the results. An input with one row or one column
    is shared by all.
    """
    if backend not in (None, *BACKENDS) and not callable(backend):
        raise ValueError(f"backend must be 'native' or 'numpy', not {backend!r}")
    if backend == "native" and fastest_backend() != "native":
        raise ValueError(f"The native back end needs llvmlite, which did not load: {native_fault()}")
    if threads is not None and (not isinstance(threads, int | np.integer) or threads < 1):
        raise ValueError(f"threads must be a whole number of at least 1, not {threads!r}")
    _check_shapes(function, inputs, outputs)
    if outputs[0].size == 0:
        return
    if callable(backend):
        backend(function, settings, inputs, outputs)
    elif (backend or fastest_backend()) == "numpy":
        interpreter.run(function, settings, inputs, outputs)
    else:
        from .llvm import kernel

        kernel.run(function, settings, inputs, outputs, threads or available_cores())


def _check_shapes(function: Function, inputs: Sequence[NDArray[Any]], outputs: Sequence[NDArray[Any]]) -> None:
    """Machine code would read or write out of bounds."""
    rows, columns, _ = outputs[0].shape
    if not (
        sum(array.shape[2] for array in inputs) == len(function.parameters)
        and sum(array.shape[2] for array in outputs) == len(function.results)
        and all(array.shape[0] in (1, rows) and array.shape[1] in (1, columns) for array in inputs)
        and all(array.shape[:2] == (rows, columns) for array in outputs)
        and all(array.flags.c_contiguous and array.itemsize == 4 for array in (*inputs, *outputs))
    ):
        raise TypeError(f"The arrays do not fit the function {function.name}")
