"""Read, write and pack an image's pixels, and tell ours from the user's.

There is one test for that: the checksum of all the pixels is one that we wrote, or it is not.
"""

import hashlib
import tempfile
from collections.abc import Collection, Sequence
from enum import Enum, auto
from pathlib import Path

import bpy
import numpy as np

from ...checksum import checksum
from ...files import safe_name
from ...imaging import formats
from ...imaging.domains import Floats
from ...imaging.job import Job
from ...imaging.unwrapped import udim
from .types import Image, blend_data

SPARE_BYTES = 3 * 2**26  # This holds a default bake at 2048², and one image's pixels to check before it is shown.
_spare: list[Floats] = []  # Fresh memory takes about as long to map as to fill, so the last arrays are used again.


class Condition(Enum):
    CURRENT = auto()  # The pixels are those of the image's stored job.
    OUTDATED = auto()  # They are older or newer ones of ours, after an undo or a reload, or they are blank.
    PAINTED = auto()  # The user has changed them.
    MISSING = auto()  # The image was unpacked, and its file is gone.


def buffer(shape: tuple[int, int, int]) -> Floats:
    return _spare.pop() if _spare and _spare[-1].shape == shape else np.empty(shape, np.float32)


def recycle(pixels: Floats) -> None:
    alike = [array for array in _spare if array.shape == pixels.shape]
    _spare[:] = [pixels, *alike][: SPARE_BYTES // pixels.nbytes]


def stop() -> None:
    _spare.clear()


def read(image: Image) -> Floats:
    """Of the first tile. The array is good until the next call of `buffer`."""
    pixels = buffer((image.size[1], image.size[0], image.channels))
    image.pixels.foreach_get(pixels.reshape(-1))
    recycle(pixels)
    return pixels


def present_checksum(image: Image) -> str:
    """Python reaches only the first tile's pixels, so a tiled image goes by its files, until it is painted on."""
    if image.source != "TILED":
        return checksum(read(image))
    if image.is_dirty:
        return "painted"
    pattern = bpy.path.abspath(image.filepath)
    files = [packed.packed_file.data for packed in image.packed_files if packed.packed_file] or [
        Path(pattern.replace("<UDIM>", str(tile.number))).read_bytes() for tile in image.tiles
    ]
    return hashlib.sha256(b"".join(sorted(hashlib.sha256(data).digest() for data in files))).hexdigest()[:32]


def examine(image: Image, written: Collection[str] = ()) -> Condition:
    """`written` holds the checksums of earlier writes, which undo does not take back."""
    if not image.size[0]:
        return Condition.MISSING
    present, state = present_checksum(image), image.noiseloom
    if present == state.checksum:
        return Condition.CURRENT
    is_blank = image.source == "GENERATED" and not image.is_dirty and not read(image)[..., :3].any()
    return Condition.OUTDATED if is_blank or present in {state.packed_checksum, *written} else Condition.PAINTED


def may_have_been_dropped(image: Image) -> bool:
    """Reload, a new color space and copying all drop the pixels for those last packed, or else for black."""
    state = image.noiseloom
    return not image.is_dirty and (image.source == "GENERATED" or state.packed_checksum != state.checksum)


def write(image: Image, job: Job, tiles: Sequence[Floats]) -> str:
    """Return the checksum of what was written. The tiles are used up."""
    state, first = image.noiseloom, tiles[0]
    if job.has_udims or image.source == "TILED":
        _load_tiles(image, job, tiles)
        state.checksum = state.packed_checksum = present_checksum(image)
    else:
        if not image.size[0]:
            image.source, image.use_generated_float = "GENERATED", state.map != "color"
        if tuple(image.size) != job.size:
            image.scale(*job.size)
        image.pixels.foreach_set(first.reshape(-1))
        image.update()
        if not image.is_float:
            image.pixels.foreach_get(first.reshape(-1))  # Blender has rounded them.
        state.checksum = checksum(first)
    recycle(first)
    image.update_tag()
    return str(state.checksum)


def _load_tiles(image: Image, job: Job, tiles: Sequence[Floats]) -> None:
    """Python reaches only the first tile's pixels, so they all go through files."""
    bpy.utils.expose_bundled_modules()
    is_color = image.noiseloom.map == "color"
    form, channels = formats.Format(*(("png", 8) if is_color else ("exr", 32))), 3 + (image.noiseloom.map == "packed")
    with tempfile.TemporaryDirectory() as folder:
        for sheet, tile in zip(job.sheets, tiles, strict=True):
            path = Path(folder, f"tile.{udim(sheet.tile)}.{form.kind}")
            with formats.writing(path, form, job.size, channels, is_color) as write_rows:
                write_rows(0, form.encode(tile[::-1, :, :channels].copy())[0])
        if image.packed_files:
            image.unpack(method="REMOVE")
        image.source = "TILED"
        image.filepath_raw = str(Path(folder, f"tile.<UDIM>.{form.kind}"))
        image.reload()
        image.pack()
    image.filepath_raw = f"//{safe_name(image.name)}.<UDIM>.{form.kind}"
    name_tiles(image)


def name_tiles(image: Image) -> None:
    """Unpack writes each tile under the name that it was packed with, which must be no other image's."""
    for packed in image.packed_files:
        packed.filepath = image.filepath_raw.replace("<UDIM>", str(packed.tile_number))


def pack(image: Image) -> None:
    """Put the pixels into the .blend, unless they are there or the image's own file holds them exactly."""
    if not image.is_dirty and _is_in_its_file(image):
        return
    if not image.is_dirty:
        image.pixels[0] = image.pixels[0]  # Or Blender would pack the file instead.
    # Packing drops the old files first, and then fails at any tile that is not loaded. Asking for its size loads it.
    if image.source != "TILED" or all(tile.size[0] for tile in image.tiles):
        image.pack()


def _is_in_its_file(image: Image) -> bool:
    """Packed or not. Save As clips and rounds, and undo takes back a packed file but not the pixels."""
    if image.source == "GENERATED":
        return False
    reloaded = image.copy()
    try:
        return bool(reloaded.size[0]) and checksum(read(reloaded)) == checksum(read(image))
    finally:
        blend_data().images.remove(reloaded)
