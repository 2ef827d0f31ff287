"""Write PNG, EXR and headerless files, a band of rows at a time."""

import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..files import replacing
from .domains import Floats

KINDS = {".png": "png", ".exr": "exr", ".raw": "raw", ".r16": "raw"}
_PNG_END = b"IEND\xaeB`\x82"
Writer = Callable[[int, NDArray[Any]], None]  # takes the first row's number and (rows, width, channels)


class Format(NamedTuple):
    kind: str
    bits: int

    @property
    def is_float(self) -> bool:
        return self.kind == "exr"

    @property
    def element(self) -> np.dtype[Any]:
        return np.dtype("<f4" if self.is_float else f"<u{self.bits // 8}")

    def encode(self, pixels: Floats) -> tuple[NDArray[Any], int]:
        """The numbers to store, and how many pixels were clipped. `pixels` is used up."""
        if self.is_float:
            return pixels, 0
        white, clipped = 2**self.bits - 1, 0
        np.rint(np.multiply(pixels, white, out=pixels), out=pixels)
        if pixels.min() < 0 or pixels.max() > white:
            clipped = int(np.count_nonzero(((pixels < 0) | (pixels > white)).any(axis=2)))
            pixels.clip(0, white, out=pixels)
        return pixels.astype(self.element), clipped


def kind_of(path: Path) -> str:
    if path.suffix.lower() not in KINDS:
        raise ValueError(f"The file's name must end in {', '.join(KINDS)}, not {path.name!r}")
    return KINDS[path.suffix.lower()]


@contextmanager
def writing(path: Path, form: Format, size: tuple[int, int], channels: int, is_srgb: bool) -> Iterator[Writer]:
    """The file appears when the block succeeds."""
    with replacing(path) as draft, draft.open("wb") as file:
        if form.kind == "raw":

            def append(_first: int, rows: NDArray[Any]) -> None:
                file.write(rows.data)

            yield append
        else:
            file.close()
            with _image(draft, form, size, channels, is_srgb) as write:
                yield write


@contextmanager
def _image(path: Path, form: Format, size: tuple[int, int], channels: int, is_srgb: bool) -> Iterator[Writer]:
    import OpenImageIO  # slow to load, and nothing else needs it

    spec = OpenImageIO.ImageSpec(*size, channels, "float" if form.is_float else f"uint{form.bits}")
    spec["oiio:ColorSpace"] = "sRGB" if is_srgb else "data"
    spec["oiio:UnassociatedAlpha"] = 1  # alpha is a fourth channel of data
    spec["DateTime"] = ""  # the same pixels give the same bytes
    # Each row as its difference from the last: on noise, smaller than the defaults and several times as fast.
    spec["png:filter"], spec["png:compressionLevel"] = 0x20, 2
    if form.is_float:
        spec["compression"] = "zip:1"  # noise is under 1% larger than at the default level, and a third quicker
    output: Any = OpenImageIO.ImageOutput.create(form.kind)

    def check(succeeded: bool) -> None:
        if not succeeded or output.has_error:
            raise OSError(" ".join(output.geterror().split()))

    def write(first: int, rows: NDArray[Any]) -> None:
        if first == 0:  # no sooner, since libpng prints an error when a file is closed without rows
            check(output.open(str(path), spec))
        check(output.write_scanlines(first, first + len(rows), 0, rows))

    try:
        yield write
    finally:
        is_closed = output.close()
    check(is_closed)
    # OpenImageIO reports every failed write except that of its last buffer, so the file's end is read back.
    with path.open("rb") as file:
        if not _ENDS_WHOLE[form.kind](file, path.stat().st_size):
            raise OSError("Write error; the disk may be full")


def _png_ends_whole(file: BinaryIO, size: int) -> bool:
    file.seek(max(size - len(_PNG_END), 0))
    return file.read() == _PNG_END


def _exr_ends_whole(file: BinaryIO, size: int) -> bool:
    """An EXR is a header, a table of where each block of rows starts, and the blocks. The table is written last."""

    def number(code: str) -> int:
        return int(struct.unpack(code, file.read(struct.calcsize(code)))[0])

    def word() -> bytes:
        return bytes(iter(lambda: number("B"), 0))

    try:
        file.seek(8)  # The magic number and the version come first.
        while word():  # Each attribute has a name, a type, a length and a value.
            word()
            file.seek(number("<I"), os.SEEK_CUR)
        table, first_block = file.tell(), number("<Q")
        if not table < first_block < size:
            return False
        file.seek(first_block - 8)
        file.seek(number("<Q") + 4)  # The last block has the number of its first row, a length and the pixels.
        return number("<I") + file.tell() == size
    except struct.error:  # The file ended sooner.
        return False


_ENDS_WHOLE = {"png": _png_ends_whole, "exr": _exr_ends_whole}
