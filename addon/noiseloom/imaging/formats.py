"""Write PNG, EXR and headerless files, a band of rows at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends import arrays
from ..files import replacing
from . import png
from .domains import Floats

KINDS = {".png": "png", ".exr": "exr", ".raw": "raw", ".r16": "raw"}
Writer = Callable[[NDArray[Any]], object]  # takes the next rows, as (rows, width, channels)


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
def writing(
    path: Path, form: Format, size: tuple[int, int], channels: int, is_srgb: bool, threads: int | None = None
) -> Iterator[Writer]:
    """The file appears when the block succeeds."""
    with replacing(path) as draft, draft.open("wb") as file:
        if form.kind == "raw":
            yield lambda rows: file.write(rows.data)
        elif form.kind == "png":
            # The portable add-on starts no threads.
            count = max(threads or arrays.available_cores(), 1) if arrays.fastest_backend() == "native" else 1
            with png.writing(file, size, channels, form.bits, is_srgb, count) as write:
                yield write
        else:
            file.close()
            with _exr(draft, size, channels) as write:
                yield write


@contextmanager
def _exr(path: Path, size: tuple[int, int], channels: int) -> Iterator[Writer]:
    import OpenImageIO  # slow to load, and nothing else needs it

    spec = OpenImageIO.ImageSpec(*size, channels, "float")
    spec["oiio:ColorSpace"] = "data"
    spec["DateTime"] = ""  # the same pixels give the same bytes
    spec["compression"] = "zip:1"  # noise is under 1% larger than at the default level, and a third quicker
    output: Any = OpenImageIO.ImageOutput.create("exr")
    done = 0

    def check(succeeded: bool) -> None:
        if not succeeded or output.has_error:
            raise OSError(" ".join(output.geterror().split()))

    def write(rows: NDArray[Any]) -> None:
        nonlocal done
        check(output.write_scanlines(done, done + len(rows), 0, rows))
        done += len(rows)

    try:
        check(output.open(str(path), spec))
        yield write
    finally:
        is_closed = output.close()
    check(is_closed)
