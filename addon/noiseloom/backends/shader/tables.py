"""Tables in shaders: constant arrays, or in GLSL point-sampled 8-bit textures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...compiler.ir import Table
from ...compiler.ops import Type
from ...compiler.trees import AXES
from .dialects import Binding, Dialect, Spelling
from .text import wrapped

TEXTURE_WIDTH = 256


def texels(table: Table) -> NDArray[np.uint8]:
    """(height, width, channels), first row first. Integers are 0 to 255; floats are -1, 0 or 1, stored plus 1."""
    stored: NDArray[Any] = table.rows() + (table.type is Type.FLOAT)
    if (stored.astype(np.uint8) != stored).any():
        raise ValueError(f"The table {table.name} does not fit an 8-bit texture")
    return stored.astype(np.uint8).reshape(-1, min(table.length, TEXTURE_WIDTH), table.width)


def row_type(table: Table, dialect: Dialect) -> str:
    return (
        f"{dialect.vectors[table.type]}{table.width}"
        if dialect.vectors and table.width > 1
        else dialect.types[table.type]
    )


def declaration(table: Table, name: str, dialect: Dialect, is_texture: bool) -> list[str]:
    if is_texture:
        return [f"uniform sampler2D {name};"]
    kind, rows = row_type(table, dialect), [[dialect.number(x, table.type) for x in row] for row in table.rows()]
    if dialect.vectors is None:
        entries = [x for row in rows for x in row]
    else:
        entries = [f"{kind}({', '.join(row)})" if table.width > 1 else row[0] for row in rows]
    opening, closing = dialect.array
    return wrapped(opening.format(type=kind, name=name, length=len(entries)), entries, closing)


def wrapped_index(table: Table) -> Spelling:
    return Spelling(f"{{0}} & {table.length - 1}", Binding.BITS, (Binding.PREFIX,))


def row(table: Table, name: str, dialect: Dialect, is_texture: bool) -> Spelling:
    """Read a whole row, in a dialect that has vectors."""
    if is_texture:
        height, width, _ = texels(table).shape
        y = f"({{0}} >> {width.bit_length() - 1}) & {height - 1}" if height > 1 else "0"
        texel = f"floor(texelFetch({name}, ivec2({{0}} & {width - 1}, {y}), 0).{AXES[: table.width]} * 255.0 + 0.5)"
        decoded = f"{texel} - 1.0" if table.type is Type.FLOAT else f"{row_type(table, dialect)}({texel})"
        return Spelling(decoded, Binding.SUM, (Binding.PREFIX,))
    index = wrapped_index(table) if table.cyclic else Spelling("{0}")
    return Spelling(f"{name}[{index.template}]", needs=index.needs)


def entry(table: Table, name: str, column: int) -> Spelling:
    """Read one number of a flat table, given its row."""
    if table.width == 1:
        return Spelling(f"{name}[{{0}}]")
    return Spelling(f"{name}[{table.width} * {{0}}{f' + {column}' if column else ''}]", needs=(Binding.PREFIX,))
