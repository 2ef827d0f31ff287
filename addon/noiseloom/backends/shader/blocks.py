"""A function's tables as one uniform block, so that changing a setting compiles nothing.

Constant tables go there too: Metal would give every thread its own copy of an array at file scope.
"""

from typing import NamedTuple

import numpy as np

from ...compiler.ir import Function, Settings, Table
from ...compiler.trees import AXES
from . import tables
from .dialects import GLSL, Binding, Spelling
from .printer import Printer
from .text import INDENT, Names

MOST_ROWS = 4096  # 64 KiB, which desktop drivers allow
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
        lengths = [table.length for table in function.tables]
        if sum(lengths) > MOST_ROWS:
            lengths = [_rows_needed(table, settings) for table in function.tables]
        if sum(lengths) > MOST_ROWS:
            raise ValueError("The recipe has too many layers and octaves for the GPU's uniform block")
        return cls(function, tuple(lengths))

    def code(self) -> Code:
        assert GLSL.vectors is not None
        names, members, supplied = Names(), [], {}
        for table, length in zip(self.function.tables, self.lengths, strict=True):
            name = names.claim(table.name)
            # Rows of four need no padding in any layout.
            members.append(f"{INDENT}{GLSL.vectors[table.type]}4 {name}[{length}];\n")
            supplied[table] = Spelling(
                f"{INSTANCE}.{name}[{_index(table, length)}].{AXES[: table.width]}", needs=(Binding.PREFIX,)
            )
        printer = Printer(GLSL, PREFIX, ["tables"], supplied=supplied)
        entry = printer.function(self.function, is_entry=True)
        return Code(f"struct {TYPE} {{\n{''.join(members) or 'vec4 unused;'}}};\n", printer.text(), entry)

    def data(self, settings: Settings) -> bytes:
        packed, start = np.zeros((sum(self.lengths) or 1, 4), np.int32), 0
        for table, length in zip(self.function.tables, self.lengths, strict=True):
            packed[start : start + length, : table.width] = table.rows(settings)[:length].view(np.int32)
            start += length
        return packed.tobytes()


def _rows_needed(table: Table, settings: Settings) -> int:
    """Settings are padded with zeros, of which one row can stand for all."""
    if table.data is not None:
        return table.length
    return min(int(np.flatnonzero(table.rows(settings).any(axis=1)).max(initial=-1)) + 2, table.length)


def _index(table: Table, length: int) -> str:
    if length == 1:
        return "0"
    if length < table.length:
        return f"min({{0}}, {length - 1})"
    return tables.wrapped_index(table).template if table.cyclic else "{0}"
