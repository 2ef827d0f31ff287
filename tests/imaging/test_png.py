"""Our own PNG writer, against libraries that check the file's checksums."""

import io

import numpy as np
import OpenImageIO
import pytest
from PIL import Image

from image_files import png_chunks
from noiseloom.imaging import png


def written(pixels, bands=1, threads=1):
    file, (height, width, channels) = io.BytesIO(), pixels.shape
    with png.writing(file, (width, height), channels, 8 * pixels.itemsize, False, threads) as write:
        for rows in np.array_split(pixels, bands):
            write(rows)
    return file.getvalue()


def half_rough(shape, element):
    """Each half is best compressed in its own way."""
    pixels = np.random.default_rng(1).integers(0, np.iinfo(element).max, shape, element, endpoint=True)
    pixels[: shape[0] // 2] = np.indices(shape)[:2].prod(axis=0)[: shape[0] // 2] % 256
    return pixels


@pytest.mark.parametrize("element", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(1, 1, 1), (700, 601, 3), (5, 3, 4), (1024, 511, 1)])  # the last fills one block
def test_other_readers_get_the_same_pixels(tmp_path, shape, element):
    pixels, path = half_rough(shape, element), tmp_path / "a.png"
    path.write_bytes(written(pixels, threads=2))
    Image.open(path).verify()
    unassociated = OpenImageIO.ImageSpec()
    unassociated["oiio:UnassociatedAlpha"] = 1
    reader = OpenImageIO.ImageInput.open(str(path), unassociated)
    np.testing.assert_array_equal(reader.read_image(pixels.dtype.name), pixels)
    assert [kind for kind, _ in png_chunks(path) if kind != b"IDAT"] == [b"IHDR", b"IEND"]


def test_the_bytes_depend_neither_on_the_bands_nor_on_the_threads():
    pixels = half_rough((900, 700, 3), np.uint16)
    assert written(pixels) == written(pixels, bands=37, threads=3)
    assert len(written(pixels)) < 0.6 * pixels.nbytes
