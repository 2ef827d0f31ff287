"""Write PNG files. Compressing takes ten times as long as most noise, and libpng does it on one thread."""

import struct
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

BLOCK_BYTES = 2**19  # each is compressed alone, so that the file depends neither on the bands nor on the threads
_TRIAL_BYTES = 2**13
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOR_TYPES = {1: 0, 3: 2, 4: 6}  # by channels
_SRGB = ((b"sRGB", b"\0"), (b"gAMA", struct.pack(">I", 45455)))
_FILTER_UP = 2  # each row as its difference from the last, which suits noise
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x5e", b"\x03\x00"


@contextmanager
def writing(
    file: BinaryIO, size: tuple[int, int], channels: int, bits: int, is_srgb: bool, threads: int
) -> Iterator[Callable[[NDArray[Any]], None]]:
    """Gives a function that takes the next rows from the top, as (rows, width, channels)."""
    header = b"IHDR", struct.pack(">IIBB3x", *size, bits, _COLOR_TYPES[channels])
    file.write(_SIGNATURE + b"".join(_chunk(*pair) for pair in (header, *_SRGB * is_srgb, (b"IDAT", _ZLIB_HEADER))))
    above, waiting, checksum = np.zeros(size[0] * channels * bits // 8, np.uint8), b"", zlib.adler32(b"")
    results = deque[Callable[[], bytes]]()

    def write(rows: NDArray[Any]) -> None:
        nonlocal above, waiting, checksum
        plain = rows.astype(f">u{bits // 8}").reshape(len(rows), -1).view(np.uint8)
        filtered = np.insert(np.diff(plain, axis=0, prepend=above[None]), 0, _FILTER_UP, axis=1)
        data, above, checksum = waiting + filtered.data, plain[-1], zlib.adler32(filtered.data, checksum)
        whole = len(data) - len(data) % BLOCK_BYTES
        for start in range(0, whole, BLOCK_BYTES):
            work = partial(_compressed, data[start : start + BLOCK_BYTES])
            results.append(pool.submit(work).result if threads > 1 else work)
            if len(results) > 2 * threads:
                file.write(results.popleft()())
        waiting = data[whole:]

    with ThreadPoolExecutor(threads) as pool:
        yield write
        last = _compressed(waiting)
        file.writelines(result() for result in results)
    file.write(last + _chunk(b"IDAT", _LAST_BLOCK + struct.pack(">I", checksum)) + _chunk(b"IEND", b""))


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I4s", len(body), kind) + body + struct.pack(">I", zlib.crc32(body, zlib.crc32(kind)))


def _compressed(block: bytes) -> bytes:
    def deflated(data: bytes, strategy: int) -> bytes:
        compressor = zlib.compressobj(2, wbits=-zlib.MAX_WBITS, strategy=strategy)
        return compressor.compress(data) + compressor.flush(zlib.Z_SYNC_FLUSH)

    # Rough maps have no repeats to find, and are both smaller and twice as quick without the search.
    trials = {way: deflated(block[-_TRIAL_BYTES:], way) for way in (zlib.Z_RLE, zlib.Z_DEFAULT_STRATEGY)}
    best = min(trials, key=lambda way: len(trials[way]))
    return _chunk(b"IDAT", deflated(block, best) if len(block) > _TRIAL_BYTES else trials[best])
