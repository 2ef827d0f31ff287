"""A function's tables as one uniform block, so that changing a setting compiles nothing.

Constant tables go there too: Metal would give every thread its own copy of an array at file scope.
"""

from typing import NamedTuple

import numpy as np

from ...compiler.ir import Function, Settings, Table
from ...compiler.trees import AXES
from . import tables
from .dialects import GLSL, Spelling
from .printer import Printer
from .text import INDENT, Names

MOST_VECTORS = 4096  # 64 KiB, which desktop drivers allow
PREFIX, TYPE, INSTANCE = "noiseloom", "NoiseloomTables", "noiseloom_tables"


class Code(NamedTuple):
    struct: str  # of the block, which the caller declares as INSTANCE
    functions: str
    entry: str


class Block(NamedTuple):
    """Equal blocks have the same code."""

    function: Function
    lengths: tuple[int, ...]  # the rows kept of each of the function's tables

    @classmethod
    def of(cls, function: Function, settings: Settings) -> "Block":
        whole = cls(function, tuple(table.length for table in function.tables))
        if whole.size <= MOST_VECTORS:
            return whole
        trimmed = cls(function, tuple(_rows_needed(table, settings) for table in function.tables))
        if trimmed.size > MOST_VECTORS:
            raise ValueError("The recipe has too many layers and octaves for the GPU's uniform block")
        return trimmed

    @property
    def size(self) -> int:
        return sum(length * _stride(table) for table, length in zip(self.function.tables, self.lengths, strict=True))

    def code(self) -> Code:
        assert GLSL.vectors is not None
        names, members, supplied = Names(), [], {}
        for table, length in zip(self.function.tables, self.lengths, strict=True):
            name = names.claim(table.name)
            members.append(f"{INDENT}{GLSL.vectors[table.type]}4 {name}[{length * _stride(table)}];\n")
            supplied[table] = [_column(table, f"{INSTANCE}.{name}", length, k) for k in range(table.width)]
        printer = Printer(GLSL, PREFIX, ["tables"], supplied=supplied)
        entry = printer.function(self.function, is_entry=True)
        return Code(f"struct {TYPE} {{\n{''.join(members) or 'vec4 unused;'}}};\n", printer.text(), entry)

    def data(self, settings: Settings) -> bytes:
        parts = []
        for table, length in zip(self.function.tables, self.lengths, strict=True):
            padded = np.zeros((length, 4 * _stride(table)), table.type.dtype)
            padded[:, : table.width] = table.rows(settings)[:length]
            parts.append(padded.tobytes())
        return b"".join(parts) or bytes(16)


def _stride(table: Table) -> int:
    """The vectors of four in a row. They need no padding in any layout."""
    return -(-table.width // 4)


def _rows_needed(table: Table, settings: Settings) -> int:
    """Settings are padded with zeros, of which one row can stand for all."""
    if table.data is not None:
        return table.length
    return min(int(np.flatnonzero(table.rows(settings).any(axis=1)).max(initial=-1)) + 2, table.length)


def _column(table: Table, array: str, length: int, column: int) -> Spelling:
    row = "{0}"
    if length < table.length:
        row = f"min({{0}}, {length - 1})"
    elif table.cyclic:
        row = f"({tables.wrapped_index(table).template})"
    vector, axis = divmod(column, 4)
    index = row if _stride(table) == 1 else f"{_stride(table)} * {row} + {vector}"
    return Spelling(f"{array}[{index if length > 1 else vector}].{AXES[axis]}")
