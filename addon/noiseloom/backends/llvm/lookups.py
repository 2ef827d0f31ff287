"""Break constant tables into pieces that one shuffle can read, since gathering from memory is slow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...compiler.ir import Table, Value, Vector, constant
from ...compiler.language import select
from .processors import Processor
from .signs import flipped

_MOST_PIECES = 4  # beyond that many shuffles a gather is as fast


def lookup(processor: Processor, value: Value, args: Sequence[Value]) -> Vector:
    table: Table = value.detail
    if not (table.cyclic and processor.shuffles):
        return table[args[0]]
    return tuple(_column(column, args[0], sorted(processor.shuffles)) for column in table.rows().T)


def _column(entries: NDArray[Any], index: Value, sizes: Sequence[int]) -> Value:
    """`sizes` are the lengths that a shuffle can read, the cheapest first."""
    signs = constant(0)
    # The second half of a table of directions often repeats the first, with or without its sign.
    while len(entries) > sizes[0]:
        lower, upper = np.split(entries, 2)
        if not (upper == lower).all():
            if len(entries) <= sizes[-1] or entries.dtype.kind != "f" or not (upper == -lower).all():
                break
            signs ^= _top_bit(index, len(entries))
        entries = lower
    return flipped(_irregular(entries, index, sizes), signs)


def _irregular(entries: NDArray[Any], index: Value, sizes: Sequence[int]) -> Value:
    pieces = len(entries) // sizes[-1]
    if pieces > 1 and len(np.unique(entries)) <= 4:
        # In the order of their first appearance, so that columns with one pattern share their codes.
        distinct = list(dict.fromkeys(entries))
        return _through_codes([distinct.index(x) for x in entries], np.resize(distinct, 4), index, sizes)
    if pieces > 2 and entries.dtype.kind == "f" and len(np.unique(abs(entries))) <= 8:
        magnitudes, codes = np.unique(abs(entries), return_inverse=True)
        return _through_codes(
            codes + (entries < 0) * 8, np.outer([1, -1], np.resize(magnitudes, 8)).ravel(), index, sizes
        )
    if _MOST_PIECES < pieces <= 4 * _MOST_PIECES and entries.dtype.kind == "i" and not (entries >> 8).any():
        return _packed(entries, 8, index, sizes) & 255
    if 1 < pieces <= _MOST_PIECES:
        lower, upper = (_column(half, index, sizes) for half in np.split(entries, 2))
        return select(_top_bit(index, len(entries)) < 0, upper, lower)
    return Table.of("column", entries)[index][0]


def _through_codes(codes: ArrayLike, meanings: NDArray[Any], index: Value, sizes: Sequence[int]) -> Value:
    """With 4 or 16 meanings, an entry is a code of two or four bits."""
    return _column(meanings, _packed(codes, len(meanings).bit_length() - 1, index, sizes), sizes)


def _packed(codes: ArrayLike, bits: int, index: Value, sizes: Sequence[int]) -> Value:
    """A word holds many codes. The one at the index comes in the lowest bits, below the others."""
    filled = np.resize(codes, max(np.size(codes), 32 // bits))
    words = (filled.reshape(-1, 32 // bits) << np.arange(0, 32, bits)).sum(axis=1)
    word = _column(words, index >> (32 // bits - 1).bit_length(), sizes)
    return word >> (index * bits & 31)


def _top_bit(index: Value, length: int) -> Value:
    """Negative where the index lies in the second half of a cyclic table."""
    return index << 33 - length.bit_length()
