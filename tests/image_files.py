"""Read PNG and EXR files from their specifications, independently of the library that writes them."""

import struct
import zlib
from pathlib import Path

import numpy as np


def png_chunks(path: Path) -> list[tuple[bytes, bytes]]:
    data, position, chunks = path.read_bytes(), 8, []
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    while position < len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        chunks.append((kind, data[position + 8 : position + 8 + length]))
        position += length + 12
    assert chunks[-1][0] == b"IEND"
    return chunks


def read_png(path: Path) -> np.ndarray:
    """(rows from the top, columns, channels). Pillow would cut 16-bit color down to 8 bits."""
    chunks = png_chunks(path)
    width, height, bits, color = struct.unpack_from(">IIBB", chunks[0][1])
    stream = zlib.decompress(b"".join(body for kind, body in chunks if kind == b"IDAT"))
    lines = np.frombuffer(stream, np.uint8).reshape(height, -1).copy()
    assert set(lines[:, 0]) <= {0, 2}, "only the filters None and Up are read here"
    for row in np.flatnonzero(lines[1:, 0]) + 1:
        lines[row, 1:] += lines[row - 1, 1:]
    samples = lines[:, 1:].copy().view(f">u{bits // 8}").astype(f"u{bits // 8}")
    return samples.reshape(height, width, {0: 1, 2: 3, 6: 4}[color])


def read_exr(path: Path) -> np.ndarray:
    """(rows from the top, columns, channels), of a float scanline file with ZIP compression."""
    data, position, header = path.read_bytes(), 8, {}
    assert data[:4] == b"v/1\x01"
    while data[position]:
        name, kind, _ = data[position : position + 512].split(b"\0", 2)
        position += len(name) + len(kind) + 6
        (length,) = struct.unpack_from("<I", data, position - 4)
        header[name], position = data[position : position + length], position + length
    entries = list(struct.iter_unpack("<cxi12x", header[b"channels"][:-1]))
    assert (header[b"compression"], {kind for _, kind in entries}) == (b"\x03", {2})
    _, _, right, bottom = struct.unpack("<4i", header[b"dataWindow"])
    width, height, blocks = right + 1, bottom + 1, []
    for offset in struct.unpack_from(f"<{-(-height // 16)}Q", data, position + 1):
        first, length = struct.unpack_from("<iI", data, offset)
        block = np.frombuffer(data, np.uint8, length, offset + 8)
        if length < min(16, height - first) * width * len(entries) * 4:
            deltas = np.frombuffer(zlib.decompress(block), np.uint8)
            block = np.cumsum(np.append(deltas[:1], deltas[1:] ^ 128), dtype=np.uint8).reshape(2, -1).T.ravel()
        blocks.append(block.view("<f4").reshape(-1, len(entries), width))
    order = np.argsort([b"YRGBA".index(name) for name, _ in entries])
    return np.concatenate(blocks)[:, order].transpose(0, 2, 1)


def read(path: Path) -> np.ndarray:
    return read_exr(path) if path.suffix == ".exr" else read_png(path)
