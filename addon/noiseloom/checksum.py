"""A checksum of large arrays that runs at the speed of memory, where zlib's takes longer than a bake."""

import hashlib
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .backends import arrays
from .compiler.ir import Function, Value, Vector, constant
from .compiler.language import define

_PARTS = 16  # Each pass folds this many parts of the array into one.
_SMALL = 2**17  # Under this many words, hashing is quicker than folding.
_MULTIPLIER = 0x2C1B3C6D  # Any odd number with well-mixed bits would do. Changing it changes stored checksums.


def checksum(array: NDArray[Any]) -> str:
    """Of a contiguous array of 32-bit numbers. It is the same on every back end.

    A change of one number always changes it. A change of several goes unnoticed once in four billion times.
    """
    words, digest = array.reshape(-1).view(np.int32), hashlib.sha256(repr(array.shape).encode())
    while len(words) > _SMALL:
        words, rest = np.split(words, [len(words) // _PARTS * _PARTS])
        digest.update(rest.data)
        parts = words.reshape(_PARTS, 1, -1, 1)
        words = np.empty(parts.shape[2], np.int32)
        arrays.evaluate(_folding(), {}, list(parts), [words.reshape(1, -1, 1)])
    digest.update(words.data)
    return digest.hexdigest()[:32]


@cache
def _folding() -> Function:
    def fold(words: Vector) -> Value:
        state = constant(0)
        for word in words:
            # Each step can be undone, so none loses a difference. The shifts bring the high bits down.
            state = (state ^ word) * _MULTIPLIER
            state = (state ^ ((state >> 16) & 0xFFFF)) * _MULTIPLIER
            state = state ^ ((state >> 15) & 0x1FFFF)
        return state

    return define("fold", fold, words=(constant(0),) * _PARTS)[0]
