"""Compile functions to machine code, and run it on several threads."""

import ctypes
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
from llvmlite import binding as llvm
from numpy.typing import NDArray

from ...compiler.ir import Function, Settings, Table
from . import processors
from .module import Layout, write_module

SAMPLES_PER_THREAD = 32768  # fewer do not repay starting one
TASKS_PER_THREAD = 8  # evens out cores of unequal speed
_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, *[ctypes.c_int64] * 4)


def parsed(
    function: Function, layouts: Sequence[Layout], input_count: int, processor: processors.Processor
) -> tuple[llvm.ModuleRef, list[Table]]:
    """The module, and the order in which it takes the settings."""
    text, flat = write_module(function, layouts, input_count, processor)
    # A context of its own frees the module's constants along with the kernel.
    module = llvm.parse_assembly(text, context=llvm.create_context())
    module.triple = processor.triple
    module.verify()
    return module, [table for table in flat.tables if table.data is None]


class Kernel:
    def __init__(
        self, function: Function, layouts: tuple[Layout, ...], input_count: int, processor: processors.Processor
    ) -> None:
        module, self.setting_tables = parsed(function, layouts, input_count, processor)
        self.engine = llvm.create_mcjit_compiler(module, processor.machine())
        self.engine.finalize_object()
        self.entry = _SIGNATURE(self.engine.get_function_address("kernel"))


compiled = lru_cache(maxsize=64)(Kernel)


def run(
    function: Function,
    settings: Settings,
    inputs: Sequence[NDArray[Any]],
    outputs: Sequence[NDArray[Any]],
    threads: int,
) -> None:
    processor = processors.current()
    rows, columns, _ = outputs[0].shape
    if columns < processor.lanes:
        # The same code as for wide arrays, so that a sample does not depend on how many came with it.
        picks = np.arange(processor.lanes) % columns
        widened = [array.take(picks, axis=1) if array.shape[1] == columns else array for array in (*inputs, *outputs)]
        run(function, settings, widened[: len(inputs)], widened[len(inputs) :], threads)
        for output, wide in zip(outputs, widened[len(inputs) :], strict=True):
            output[...] = wide[:, :columns]
        return
    arrays = [*inputs, *outputs]
    kernel = compiled(function, tuple(Layout(a.shape[2], a.shape[1] > 1) for a in arrays), len(inputs), processor)
    packed = b"".join([settings[table] for table in kernel.setting_tables])
    words = [word for a in arrays for word in (a.ctypes.data, a.strides[0] if a.shape[0] > 1 else 0)]
    addresses = (ctypes.c_uint64 * len(words))(*words)
    workers = min(threads, rows * columns // SAMPLES_PER_THREAD)
    if workers <= 1:
        kernel.entry(packed, addresses, 0, rows, 0, columns)
        return
    with ThreadPoolExecutor(workers) as pool:  # ctypes releases the interpreter's lock
        for window in _windows(rows, columns, workers * TASKS_PER_THREAD):
            pool.submit(kernel.entry, packed, addresses, *window)


def _windows(rows: int, columns: int, count: int) -> list[tuple[int, int, int, int]]:
    if rows >= count:
        return [(rows * k // count, rows * (k + 1) // count, 0, columns) for k in range(count)]
    count = min(count, columns // 64)  # every window is at least a vector wide
    return [(0, rows, columns * k // count, columns * (k + 1) // count) for k in range(count)]
