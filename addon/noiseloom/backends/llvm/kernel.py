"""Compile functions to machine code, and run it on several threads."""

import ctypes
import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from llvmlite import binding as llvm
from numpy.typing import NDArray

from ...compiler.ir import Function, Settings
from ...compiler.tracing import uncollected
from ..threads import share
from . import processors
from .hoisting import Varies
from .module import Layout, Module
from .processors import CACHE_LINE

SAMPLES_PER_THREAD = 32768  # fewer do not repay waking one
TASKS_PER_THREAD = 8  # evens out cores of unequal speed
FEWEST_ROWS = 32  # in a band that hoists, since its first row gains nothing
BAND_ROWS = 512  # such a band is split at twice this, so that a strip finds the outputs beside it still in the cache
BAND_BYTES = 256 * 1024  # the same for its rows' cache, which each strip reads whole and which should stay within L2
STRIP_BYTES = 24 * 1024  # of a strip's cache, which each row reads whole and which should stay within L1
STRIP_UNIT = 32  # columns, which share the work of a row and fill whole vectors on any processor
_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_char_p] * 2, *[ctypes.c_void_p] * 2, *[ctypes.c_int64] * 6)

Span = tuple[int, int]


def parsed(module: Module) -> llvm.ModuleRef:
    # A context of its own frees the module's constants along with the kernel.
    reference = llvm.parse_assembly(module.text(), context=llvm.create_context())
    reference.triple = module.processor.triple
    reference.verify()
    return reference


class Kernel:
    @uncollected()
    def __init__(
        self, function: Function, inputs: tuple[Layout, ...], widths: tuple[int, ...], processor: processors.Processor
    ) -> None:
        module = Module(function, inputs, widths, processor)
        self.lanes, self.plans = module.lanes, list(module.plans.values())
        assert STRIP_UNIT % self.lanes == 0
        self.setting_tables = [table for table in module.function.tables if table.data is None]
        self.engine = llvm.create_mcjit_compiler(parsed(module), processor.machine())
        self.engine.finalize_object()
        self.entry = _SIGNATURE(self.engine.get_function_address("kernel"))

    def run(self, settings: Settings, arrays: Sequence[NDArray[Any]], threads: int) -> None:
        rows, columns, _ = arrays[-1].shape
        packed = b"".join([settings[table] for table in self.setting_tables])
        words = [word for a in arrays for word in (a.ctypes.data, a.strides[0] if a.shape[0] > 1 else 0)]
        addresses = struct.pack(f"{len(words)}Q", *words)
        row_bytes = sum(4 * (1 + len(plan.scalars)) * plan.steps(settings) for plan in self.plans)
        column_bytes = sum(4 * len(plan.vectors) * plan.steps(settings) for plan in self.plans)
        strip = STRIP_UNIT * (max(STRIP_BYTES // column_bytes // STRIP_UNIT, 1) if column_bytes else columns)
        workers = max(min(threads, rows * columns // SAMPLES_PER_THREAD), 1)
        tasks = self._tasks(rows, columns, 1 if workers == 1 else workers * TASKS_PER_THREAD, row_bytes)
        cache_bytes, tallest = column_bytes * strip, max(bottom - top for (top, bottom), _ in tasks)

        def work(waiting: Iterator[tuple[Span, Span]], _kept_alive: object = arrays) -> None:
            cache = np.empty(CACHE_LINE + cache_bytes + row_bytes * (1 + tallest), np.uint8)
            vectors = (cache.ctypes.data + CACHE_LINE) // CACHE_LINE * CACHE_LINE
            for band, span in waiting:  # ctypes releases the interpreter's lock
                self.entry(packed, addresses, vectors + cache_bytes, vectors, *band, *span, strip, row_bytes)

        share(work, tasks, workers)

    def _tasks(self, rows: int, columns: int, count: int, row_bytes: int) -> list[tuple[Span, Span]]:
        if row_bytes:
            bands = _split(0, rows, max(count, rows // BAND_ROWS, rows * row_bytes // BAND_BYTES), FEWEST_ROWS)
        else:
            bands = _split(0, rows, count, 1)
        return [(band, span) for band in bands for span in _split(0, columns, count // len(bands), self.lanes)]


def _split(start: int, stop: int, count: int, unit: int) -> list[Span]:
    """Up to `count` spans of whole units, the last of which also takes the remainder."""
    units = (stop - start) // unit
    count = max(min(count, units), 1)
    return list(pairwise([*(start + units * k // count * unit for k in range(count)), stop]))


compiled = lru_cache(maxsize=64)(Kernel)


def run(
    function: Function,
    settings: Settings,
    inputs: Sequence[NDArray[Any]],
    outputs: Sequence[NDArray[Any]],
    threads: int,
) -> None:
    rows, columns, _ = outputs[0].shape
    layouts = tuple([_layout(array, rows, columns) for array in inputs])
    kernel = compiled(function, layouts, tuple([array.shape[2] for array in outputs]), processors.current())
    if columns >= kernel.lanes:
        kernel.run(settings, [*inputs, *outputs], threads)
        return
    picks = np.arange(kernel.lanes) % columns
    widened = [array.take(picks, axis=1) if array.shape[1] == columns else array for array in (*inputs, *outputs)]
    kernel.run(settings, widened, threads)
    for output, wide in zip(outputs, widened[len(inputs) :], strict=True):
        output[...] = wide[:, :columns]


def _layout(array: NDArray[Any], rows: int, columns: int) -> Layout:
    if array.shape[1] == columns:
        return (Varies.BY_SAMPLE if len(array) == rows else Varies.BY_COLUMN,) * len(array.T)
    # A plane's z and its time arrive with each row, but seldom differ.
    bits = array[:, 0].view(np.int32)
    return tuple([Varies.BY_ROW if differs else Varies.NEVER for differs in (bits != bits[0]).any(axis=0).tolist()])
