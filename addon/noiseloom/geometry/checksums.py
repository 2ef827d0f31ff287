"""Notice that large arrays have changed, in about the time that it takes to read them."""

import zlib
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..backends import arrays
from ..compiler.ir import Function, Value, constant
from ..compiler.language import define

MANY_BYTES = 2**20  # fewer do not repay compiling
_FOLDS = 8
_MULTIPLIER = 0x6A09E667  # the first fraction bits of the square root of 2


def checksum(array: NDArray[Any], start: int = 0) -> int:
    """Of a contiguous array, continuing from `start`. It is the same on every back end."""
    data = array.reshape(-1).view(np.uint8)
    while len(data) > MANY_BYTES:
        count = len(data) // (4 * _FOLDS)
        words, rest = np.split(data, [count * 4 * _FOLDS])
        folded = np.empty((1, count, 1), np.int32)
        arrays.evaluate(_fold(), {}, list(words.view(np.int32).reshape(_FOLDS, 1, count, 1)), [folded])
        data, start = folded.reshape(-1).view(np.uint8), zlib.crc32(rest.data, start)
    return zlib.crc32(data.data, start)


@cache
def _fold() -> Function:
    def absorb(state: Value, word: Value) -> Value:
        """Each step can be undone, so a change to one word always shows. A flipped sign spreads over many bits."""
        product = (state ^ ((state >> 16) & 0xFFFF)) * _MULTIPLIER
        return (product ^ ((product >> 15) & 0x1FFFF)) + word

    return define("fold", lambda words: reduce(absorb, words), words=(constant(0),) * _FOLDS)[0]
