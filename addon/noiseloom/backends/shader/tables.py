"""Tables in shaders: constant arrays, or in GLSL point-sampled 8-bit textures."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...compiler.ir import Table
from ...compiler.ops import Type
from ...compiler.trees import AXES
from .dialects import Dialect
from .text import number, wrapped

TEXTURE_WIDTH = 256


class Row(NamedTuple):
    """The variable that one read fills, and each column as a template of that variable's name."""

    type: str
    expression: str
    columns: list[str]


def texels(table: Table) -> NDArray[np.uint8]:
    """(height, width, channels), first row first. Integers are 0 to 255; floats are -1, 0 or 1, stored plus 1."""
    stored = table.rows() + (table.type is Type.FLOAT)
    if (stored.astype(np.uint8) != stored).any():
        raise ValueError(f"The table {table.name} does not fit an 8-bit texture")
    return stored.astype(np.uint8).reshape(-1, min(table.length, TEXTURE_WIDTH), table.width)


def _row_type(table: Table, dialect: Dialect) -> str:
    return (
        f"{dialect.vectors[table.type]}{table.width}"
        if dialect.vectors and table.width > 1
        else dialect.types[table.type]
    )


def declaration(table: Table, name: str, dialect: Dialect, is_texture: bool) -> list[str]:
    if is_texture:
        return [f"uniform sampler2D {name};"]
    kind, rows = _row_type(table, dialect), [[number(x, table.type) for x in row] for row in table.rows()]
    if dialect.vectors is None:
        return wrapped(f"{kind} {name}[{table.length * table.width}] = {{", [x for row in rows for x in row], "};")
    entries = [f"{kind}({', '.join(row)})" if table.width > 1 else row[0] for row in rows]
    return wrapped(f"const {kind} {name}[{table.length}] = {kind}[{table.length}](", entries, ");")


def read(table: Table, name: str, index: str, dialect: Dialect, is_texture: bool) -> Row:
    """`index` needs no parentheses as an operand."""
    kind, row = _row_type(table, dialect), f"{index} & {table.length - 1}" if table.cyclic else index
    columns = [f"{{0}}.{axis}" for axis in AXES[: table.width]] if table.width > 1 else ["{0}"]
    if is_texture:
        height, width, _ = texels(table).shape
        y = f"({index} >> {width.bit_length() - 1}) & {height - 1}" if height > 1 else "0"
        texel = f"floor(texelFetch({name}, ivec2({index} & {width - 1}, {y}), 0).{AXES[: table.width]} * 255.0 + 0.5)"
        return Row(kind, f"{texel} - 1.0" if table.type is Type.FLOAT else f"{kind}({texel})", columns)
    if dialect.vectors or table.width == 1:
        return Row(kind, f"{name}[{row}]", columns)
    start = f"{table.width} * ({row})" if table.cyclic else f"{table.width} * {row}"
    return Row("int", start, [f"{name}[{{0}} + {k}]" if k else f"{name}[{{0}}]" for k in range(table.width)])
